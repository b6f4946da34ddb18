"""Whatever the file holds, the checker ends soon with a verdict or a clean refusal."""

import ast
import json
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

import exactpma.checker
from exactpma.checker import Refused, limits, recheck
from tests.certificates.samples import REMOVED, places, replaced, samples, verdict

SAMPLES = samples()
CHECKER = Path(exactpma.checker.__file__).parent
HEADER = {"format": "exactpma-certificate", "version": 1}
ODD_VALUES = [
    *(
        None,
        True,
        False,
        0,
        1,
        -1,
        10**17,
        10**30,
        0.5,
        float("nan"),
        [],
        {},
        [[]],
        [[], []],
        [None],
        REMOVED,
    ),
    *(
        "",
        "0",
        "1",
        "-1",
        "1/0",
        "0/5",
        "sqrt(0)",
        "sqrt(-1)",
        "sqrt(1/0)",
        "sqrt(4)",
        "sqrt(2)-sqrt(8)",
        "-",
    ),
    *("1e999999999", "1+", "1\n", "٣", "9" * 5000, "1/" + "7" * 700, "\ud800", "\x1b[2J", "__import__('os')"),
]


def mutated(rng):
    document = rng.choice(list(SAMPLES.values()))
    for _ in range(rng.choice([1, 1, 2, 3])):
        path, _ = rng.choice(list(places(document))[1:])
        donors = list(places(rng.choice([document, *rng.sample(list(SAMPLES.values()), 1)])))
        alike = [value for place, value in donors if place[-1:] == path[-1:]]
        new = rng.choice(rng.choice([ODD_VALUES, alike or ODD_VALUES, [value for _, value in donors]]))
        document = replaced(document, path, new)
        if rng.random() < 0.2 and len(path) > 2 and all(isinstance(k, int) for k in path[-2:]):
            mirror = (*path[:-2], path[-1], path[-2])  # keep a matrix symmetric, to reach the later checks
            document = replaced(document, mirror, new) if mirror in dict(places(document)) else document
    text = bytearray(json.dumps(document).encode())
    if rng.random() < 0.15:
        start = rng.randrange(len(text))
        text[start : start + rng.choice([0, 1, 9])] = rng.choice([b"", rng.randbytes(1), text[-start:][:20]])
    return bytes(text)


@pytest.mark.parametrize("count", [2_000, pytest.param(300_000, marks=pytest.mark.slow)])
def test_fuzzing_yields_only_verdicts_and_refusals(count):
    rng, outcomes = random.Random(count), Counter()
    for _ in range(count):
        try:
            found = recheck(mutated(rng), timeout=2)
        except Refused:
            outcomes["refused"] += 1
        else:
            outcomes[found.valid] += 1
            assert all(line.isprintable() for line in str(found).split("\n"))
    assert min(outcomes["refused"], outcomes[True], outcomes[False]) > count // 50


def square(n, entry):
    return {"items": list(map(str, range(n))), "kernel": [[entry(i, j) for j in range(n)] for i in range(n)]}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a certificate"),
        (b"\xff\xfe\x00", "not a certificate"),
        ("[" * 10**6, "nested"),
        ("[1]", "lacks"),
        ('{"format": "exactpma-solve", "version": 1}', "lacks"),
        (json.dumps(HEADER | {"version": 4}), "upgrade"),
        (json.dumps(HEADER | {"version": True}), "no valid version"),
        (json.dumps(SAMPLES["signed"])[:-1] + ', "holds": true}', "repeats a key"),
        (json.dumps(SAMPLES["cmit"] | {"eta": 10**30}), "as a string"),
        (json.dumps(SAMPLES["dense"] | square(1, lambda i, j: "9" * 200_001)), "digits"),
        (json.dumps(SAMPLES["dense"] | {"items": list(map(str, range(5001)))}), "more items"),
        (
            json.dumps(SAMPLES["admissible"] | square(12, lambda i, j: "9" * 30_000 if i == j else "1")),
            "bits",
        ),
        (json.dumps(SAMPLES["admissible"] | square(40, lambda i, j: "1")), "all subsets of 40"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(text, reason):
    with pytest.raises(Refused, match=reason):
        recheck(text)


def test_deeply_nested_facts_are_refused():
    fact = {"kind": "girth", "items": [], "graph": [], "length": 0}
    for _ in range(20):
        fact = {"kind": "facts", "facts": [fact]}
    with pytest.raises(Refused, match="nested"):
        verdict(HEADER | fact)


def test_small_files_that_ask_for_endless_work_run_out_of_time():
    roots = square(12, lambda i, j: f"sqrt({1009 + 12 * i + j})")
    many_signs = square(30, lambda i, j: "1") | {"subsets": [list(map(str, range(30)))]}
    for endless in (SAMPLES["admissible"] | roots, SAMPLES["identifiable"] | many_signs):
        found = verdict(endless, timeout=0.2)
        assert (found.valid, found.exit_status, bool(found)) == (None, 3, False)


def test_memory_is_watched(monkeypatch):
    readings = iter(range(0, 1 << 50, limits.MAX_MEMORY // 2))
    monkeypatch.setattr("resource.getrusage", lambda _: SimpleNamespace(ru_maxrss=next(readings)))
    with pytest.raises(Refused, match="memory"):
        verdict(SAMPLES["admissible"] | square(22, lambda i, j: "1"))


def test_names_cannot_forge_lines_of_the_report():
    name = "x\nestablished:\x1b[2J"
    report = str(verdict(json.loads(json.dumps(SAMPLES["inadmissible"]).replace('"1"', json.dumps(name)))))
    assert r"{x\nestablished:\x1b[2J,2}" in report


def test_the_checker_imports_only_the_standard_library_and_evaluates_nothing():
    nodes = [node for file in CHECKER.glob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    modules = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.level != 1}
    assert {name.split(".")[0] for name in modules} <= sys.stdlib_module_names - {
        "importlib",
        "pickle",
        "os",
        "subprocess",
    }
    assert not {"eval", "exec", "__import__", "getattr"} & {n.id for n in nodes if isinstance(n, ast.Name)}


def test_the_folder_runs_alone(tmp_path):
    shutil.copytree(CHECKER, tmp_path / "checker")
    (tmp_path / "c.json").write_text(json.dumps(SAMPLES["solution-roots"]))
    run = subprocess.run([sys.executable, "-S", "-m", "checker", "c.json"], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout[:6]) == (0, b"valid:")
