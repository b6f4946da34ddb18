"""The public names are documented, the reference is current, and each package maps its files."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import exactpma
from tools import reference

ROOT = Path(__file__).parent.parent
MADE_BY_THE_LIBRARY = {"InadmissibleKernel", "IsingModel", "Space", "Surd"}  # users never call these
NEVER_RAISE = {"aim", "note"}


def gaps(member):
    sections = {section.kind.value: section.value for section in member.docstring.parsed}
    if ">>>" not in member.docstring.value:
        yield "no example"
    if member.is_class:
        constructed = "__init__" in member.members and member["__init__"].lineno  # not made by a dataclass
        called = [member["__init__"]] if constructed and member.name not in MADE_BY_THE_LIBRARY else []
        methods = [each for each in reference.members(member).values() if each.is_function]
    else:
        called, methods = [member], []
        if str(member.returns) != "None" and "returns" not in sections:
            yield "no Returns"
        if "raises" not in sections and member.name not in NEVER_RAISE:
            yield "no Raises"
    described = {"self"} | {entry.name.lstrip("*") for entry in sections.get("parameters", ())}
    for function in called:
        yield from (
            f"{each.name} is not described" for each in function.parameters if each.name not in described
        )
    for function in called + methods:
        types = [function.returns, *(each.annotation for each in function.parameters)]
        if any(re.search(r"\bAny\b", str(each)) for each in types):
            yield f"Any in {function.name}"


def test_every_public_name_has_parameters_a_result_its_errors_an_example_and_types():
    assert [f"{member.name}: {gap}" for member in reference.homes() for gap in gaps(member)] == []


def test_the_reference_is_current():
    saved = {page.name: page.read_text("utf-8") for page in reference.FOLDER.iterdir()}
    made = reference.pages()
    assert [name for name in saved | made if saved.get(name) != made.get(name)] == [], "run `make docs`"


def test_the_api_page_lists_exactly_the_public_packages():
    listed = re.findall(r"\]\(reference/(exactpma[\w.]*)\.md\)", (ROOT / "docs/api.md").read_text("utf-8"))
    assert set(listed) == set(reference.PACKAGES)
    exported = (getattr(exactpma, name) for name in exactpma.__all__)
    assert {value.__name__ for value in exported if inspect.ismodule(value)} <= set(listed)


@pytest.mark.parametrize(
    "opening",
    sorted([*ROOT.glob("exactpma/**/__init__.py"), *ROOT.glob("proofs_checks/**/__init__.py")]),
    ids=lambda path: ".".join(path.parent.relative_to(ROOT).parts),
)
def test_every_file_is_on_its_package_s_map(opening):
    text = ast.get_docstring(ast.parse(opening.read_text("utf-8")))
    folder = opening.parent
    files = {path.stem for path in folder.glob("*.py")} - {"__init__"}
    folders = {path.parent.name for path in folder.glob("*/__init__.py")}
    assert sorted(name for name in files | folders if not re.search(rf"\b{name}\b", text)) == []
    assert [name for name in re.findall(r"(?<![\w/])\w+\.py\b", text) if not list(folder.rglob(name))] == []
