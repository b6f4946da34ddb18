"""What earlier releases printed and saved. Add samples here; never change one.

answers/commands.txt lists a call of each command, and answers/NAME.json is what its first release printed.
"""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from exactpma.checker import recheck
from exactpma.checker.verdict import _CHECKS
from exactpma.cli.commands.dpp import _ACTIONS
from exactpma.cli.main import COMMANDS

FORMATS = Path(__file__).parent
ANSWERS = FORMATS / "answers"
CALLS = {
    "-".join(words[: 1 + (words[0] == "dpp")]): words
    for words in map(shlex.split, (ANSWERS / "commands.txt").read_text().splitlines())
}
# Sentences for a person. These keys stay, but their words may improve.
WORDING = {"reason", "established"}
# One witness among many. It keeps its shape, and the tests of its command check that it is one.
CHOICES = {"census": ".witness", "realise": ".kernel"}


def changes(frozen, today, place=""):
    if isinstance(frozen, dict) and isinstance(today, dict):
        for key, value in frozen.items():
            if key not in today:
                yield f"{place}.{key} is gone"
            elif key not in WORDING or type(value) is not type(today[key]):
                yield from changes(value, today[key], f"{place}.{key}")
    elif isinstance(frozen, list) and isinstance(today, list) and len(frozen) == len(today):
        for index, pair in enumerate(zip(frozen, today, strict=True)):
            yield from changes(*pair, f"{place}[{index}]")
    elif frozen != today:
        yield f"{place} was {frozen!r}, and is {today!r}"


def test_every_command_has_a_sample():
    actions = {f"dpp-{name}" for names in _ACTIONS.values() for name in names}
    assert set(CALLS) == set(COMMANDS) - {"dpp", "examples"} | actions  # `examples` has no JSON


@pytest.mark.parametrize("name", CALLS)
def test_the_json_keeps_its_keys_and_values(cli, monkeypatch, name):
    monkeypatch.chdir(ANSWERS)
    frozen = json.loads((ANSWERS / f"{name}.json").read_text("utf-8"))
    choice = re.compile(rf"{CHOICES.get(name, '$')}\S* was '[-\d]+', and is '[-\d]+'")
    found = changes(frozen, cli(*CALLS[name], "--json").json)
    assert [change for change in found if not choice.fullmatch(change)] == []


def test_every_kind_of_certificate_has_a_sample_that_is_valid():
    kinds = set()
    for path in FORMATS.glob("certificate-*.json"):
        assert recheck(path.read_bytes()).valid, path.name
        json.loads(path.read_bytes(), object_hook=lambda fields: kinds.add(fields.get("kind")))
    assert set(_CHECKS) <= kinds


@pytest.mark.parametrize(
    ("kind", "command", "expected"),
    [
        ("compiled", "verify", {"claims": [{"verdict": "holds", "engine": "compiled", "cases": "4096"}]}),
        ("proof", "verify", {"claims": [{"verdict": "proved", "engine": "prover", "certified": True}]}),
        ("tally", "tally", json.loads((ANSWERS / "tally.json").read_text("utf-8"))),
    ],
)
def test_a_frozen_checkpoint_holds_its_whole_answer(cli, tmp_path, kind, command, expected):
    folder = shutil.copytree(FORMATS / f"checkpoint-{kind}-1", tmp_path / "saved")
    merged = cli(command, folder / "claim.py", "--merge", folder, "--json")  # a merge does no new work
    assert (merged.status, merged.err) == (0, "")
    assert list(changes(expected, merged.json)) == []
