"""The default run of `exactpma verify`."""

from dataclasses import replace

import pytest

from exactpma.claims import assert_claim, load_claims
from exactpma.spaces import Space
from proofs_checks import CONTENTS

CLAIMS = load_claims()


def to_four_items(claim):
    """A true claim stays true on fewer parts. One that starts above four items is kept whole."""
    parts = [part for part in claim.over.parts if max(part.sizes, default=0) <= 4]
    return replace(claim, over=Space(parts)) if parts and claim.expected != "refuted" else claim


def check(claim):
    result = assert_claim(claim)
    assert result.statement
    assert result.cases > 0
    assert not any(part.unproved for part in result.coverage)


def test_every_claim_is_under_one_heading():
    assert sorted(name for names in CONTENTS.values() for name in names) == sorted(c.name for c in CLAIMS)


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_the_catalogue_gives_its_expected_verdicts_at_small_sizes(claim):
    check(to_four_items(claim))


@pytest.mark.slow
@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_the_catalogue_gives_its_expected_verdicts(claim):
    check(claim)
