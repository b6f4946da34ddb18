"""Run the manual's examples: pycon blocks as doctests, and each `$` line of console blocks in a shell."""

import doctest
import os
import pkgutil
import re
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

import exactpma
from exactpma.cli.main import COMPILING

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
REFERENCE = sorted(ROOT.glob("docs/reference/*.md"))
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


@cache
def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture
def _readers_folder(tmp_path, monkeypatch, cli):
    """An empty folder in which the reader has run `exactpma examples`."""
    monkeypatch.chdir(tmp_path)
    assert cli("examples").status == 0
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.usefixtures("_readers_folder")
@pytest.mark.parametrize("page", pages_with("pycon"))
def test_python_examples(page):
    source = "\n".join(blocks(page, "pycon"))
    examples = doctest.DocTestParser().get_doctest(source, {"__name__": "__main__"}, page.name, page.name, 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(examples).failed == 0


@pytest.mark.usefixtures("_readers_folder")
@pytest.mark.parametrize("page", pages_with("console"))
def test_command_examples(page):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", example, maxsplit=1)
        stated = re.search(r"# exit status (\d)$", command)
        done = subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, text=True)
        assert done.returncode == (int(stated[1]) if stated else 0), f"{command}\n{done.stderr}"
        done.stderr = done.stderr.replace(f"{COMPILING}\n", "")
        printed = (done.stderr + done.stdout, done.stdout) if done.returncode != 2 else (done.stderr,)
        matches = (doctest.OutputChecker().check_output(shown, text, FLAGS) for text in printed)
        assert any(matches), f"$ {command}\n{printed[0]}"


@pytest.mark.slow
@pytest.mark.parametrize("page", REFERENCE, ids=lambda page: page.name)
def test_each_example_of_the_reference_runs_alone(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in blocks(page, "pycon"):
        example = doctest.DocTestParser().get_doctest(
            source, {"__name__": "__main__"}, page.name, page.name, 0
        )
        assert doctest.DocTestRunner(optionflags=FLAGS).run(example).failed == 0


def test_docstring_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # some examples write files
    names = [module.name for module in pkgutil.walk_packages(exactpma.__path__, "exactpma.")]
    results = {name: doctest.testmod(import_module(name), optionflags=FLAGS) for name in names}
    assert [name for name, result in results.items() if result.failed] == []
    assert sum(result.attempted for result in results.values()) > 0


@pytest.mark.parametrize("page", PAGES + REFERENCE, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    sections = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", prose)
    assert [
        (file, name) for file, name in sections if name not in anchors(page.parent / (file or page.name))
    ] == []


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8").partition("## Manual")[2]))
    assert linked == {page.name for page in PAGES[1:]}
