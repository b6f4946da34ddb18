"""The enumeration against published counts, and against a SAT solver that knows no symmetry."""

import pytest
from pysat.solvers import Glucose4

from exactpma import InputError
from exactpma.graphical import gaussoids
from exactpma.implications import rules
from exactpma.implications.enumeration import classes
from tests.implications.plain import realisable_on_four, triples


@pytest.mark.parametrize(
    ("n", "axioms", "count", "orbits"),
    [
        (2, "gaussoid", 2, 2),
        (3, "gaussoid", 11, 5),
        (4, "gaussoid", 679, 58),
        (5, "gaussoid", 60_212_776, 508_817),
        (3, "semigraphoid", 22, 10),
        (4, "semigraphoid", 26_424, 1512),
        (2, "oriented", 3, 3),
        (3, "oriented", 51, 16),
        (4, "oriented", 34_873, 1724),
    ],
)
def test_counts(cli, n, axioms, count, orbits):
    data = cli("gaussoids", "--n", n, "--axioms", axioms, "--json").json
    assert (data["count"], data["classes"]) == (str(count), str(orbits))


def test_classes_up_to_duality():
    sizes = classes(5, "gaussoid", True)
    assert (len(sizes), sum(sizes.values())) == (254_826, 60_212_776)


@pytest.mark.parametrize(("n", "axioms"), [(3, "semigraphoid"), (3, "oriented"), (4, "gaussoid")])
def test_the_listing_is_every_model_of_the_clauses(n, axioms):
    m, oriented = len(triples(n)), axioms == "oriented"
    used = [rule for rule in rules.axioms(n) if axioms != "semigraphoid" or rule.name == axioms]
    used += rules.sign_rules(n) if oriented else []
    clauses = [
        *(clause for rule in used for clause in rule.clauses),
        *(rules.one_sign_each(n) if oriented else ()),
    ]
    with Glucose4(clauses) as solver:
        plain = [
            "".join("0" if x[s] > 0 else "1" if not oriented else "-+"[x[m + s] > 0] for s in range(m))
            for x in solver.enum_models()
        ]
    assert sorted(gaussoids(n, axioms)) == sorted(plain)


def test_exactly_the_realisable_gaussoids_on_four_can_be_oriented():
    supports = {each.replace("+", "1").replace("-", "1") for each in gaussoids(4, "oriented")}
    assert supports == realisable_on_four()


def test_against_the_published_gaussoids(cli, public_data):
    published = (public_data / "gaussoids-4.txt").read_text().split()
    assert sorted(cli("gaussoids", "--n", 4, "--list", "all").out.split()) == sorted(published)


def test_listings(cli):
    assert cli("gaussoids", "--n", 3, "--list", "classes").out.splitlines()[:2] == ["111111 1", "011111 3"]
    assert len(set(cli("gaussoids", "--n", 3, "--list", "all", "--json").json["structures"])) == 11


def test_refusals(cli):
    assert cli("gaussoids", "--n", 6).status == cli("gaussoids", "--n", 5, "--axioms", "oriented").status == 2
    assert cli("gaussoids", "--n", 4, "--timeout", 0).status == 3
    for arguments in ((1,), ("4",), (3, "graphoid")):
        with pytest.raises(InputError):
            gaussoids(*arguments)
