import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from exactpma.cli.main import main

_SEEDED = {
    "derandomize": True,
    "deadline": None,
    "database": None,
    "suppress_health_check": list(HealthCheck),
}
settings.register_profile("quick", max_examples=40, **_SEEDED)
settings.register_profile("thorough", max_examples=1000, **_SEEDED)
settings.load_profile("quick")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("minors", path, "--json").json`."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Outcome(int(status), *capsys.readouterr())

    return run


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"


@pytest.fixture
def public_data():
    """Public data sets, which are not part of the project. docs/architecture.md lists them."""
    folder = Path(os.environ.get("EXACTPMA_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip("the public data sets are absent")
    return folder


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the full-size tests")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "slow" in item.keywords and not config.getoption("--slow"):
            item.add_marker(pytest.mark.skip(reason="full size: run with --slow"))
