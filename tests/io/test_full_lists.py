"""Listing and reading a full table a block at a time, against one subset at a time."""

import json
import random
from fractions import Fraction

import pytest

from exactpma import InputError, Kernel, io, principal_minors
from exactpma.io.readers import minors as minors_reader
from exactpma.minors import listing, packed  # noqa: F401  with `packed` loaded, 8 items are compiled
from exactpma.minors.engine import first_difference
from exactpma.minors.table import braced
from exactpma.numbers.conversion import format_number

NAMES = [None, [*"abcdefg", "rye bread"], [*"abcdefg", "a b"], [*"76543210"], [*"abcdef", "=x", 'y,"z"']]


def kernel(scale, names):
    draw = random.Random(8)
    return Kernel([[draw.choice([0, 0, 1, -1, 2, 6]) * scale for _ in range(8)] for _ in range(8)], names)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(listing, "BLOCK_ITEMS", 3)


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("scale", [1, Fraction(1, 6), Fraction(10**80, 7)])
def test_the_quick_ways_equal_the_plain_ones(cli, tmp_path, monkeypatch, scale, names):
    io.write_matrix(matrix := kernel(scale, names), start := tmp_path / "k.json")
    truth = {subset: matrix.minor(subset) for subset in principal_minors(matrix)}
    text = cli("minors", start).out
    assert text.splitlines()[1:] == [
        f"{braced(s, matrix.names)}  {format_number(x)}" for s, x in truth.items()
    ]
    paths = [tmp_path / f"m.{suffix}" for suffix in ("csv", "tsv", "txt", "json")]
    for path in paths:
        printed = cli("minors", start, "--json", "-o", path).json
    assert printed["minors"] == json.loads(paths[-1].read_text())["minors"]
    if names in NAMES[:2]:
        paths.append(tmp_path / "printed")
        paths[-1].write_text(text)
    for least in (255, 256):
        monkeypatch.setattr(minors_reader, "MIN_QUICK_LIST", least)
        for path in paths:
            back = io.read_minors(path)
            assert (dict(back), list(back.values()), back.names) == (
                truth,
                list(truth.values()),
                matrix.names,
            )
            if names in NAMES[:2] and scale in (1, Fraction(1, 6)):
                assert isinstance(back, listing.MaskOrderMinors) == (least == 255)


@pytest.mark.parametrize(
    ("spell", "found"), [("{}", None), ("{}0/10", None), ("{}1", (0, 1, 2, 3, 4, 5, 6, 7))]
)
def test_a_kernel_against_a_list_kept_as_text(saved, spell, found):
    *values, last = map(format_number, principal_minors(matrix := kernel(1, None)).values())
    table = io.read_minors(saved("\n".join([*values, spell.format(last), ""])))
    assert isinstance(table, listing.MaskOrderMinors)
    assert first_difference(matrix, table) == found


def test_an_edited_list_goes_the_plain_way(tmp_path, saved):
    io.write_minors(minors := principal_minors(kernel(1, None)), tmp_path / "m.csv")
    header, *lines = (tmp_path / "m.csv").read_text().splitlines(keepends=True)
    lines[40], lines[50] = lines[50], lines[40]
    assert dict(io.read_minors(saved("".join([header, *lines])))) == dict(minors)
    with pytest.raises(InputError, match=r"line 256.*divides by zero"):
        io.read_minors(saved((tmp_path / "m.csv").read_text().rstrip() + "/0\n"))
