"""Write docs/reference/, a page for each public package, from the docstrings: `python -m tools.reference`."""

import ast
import doctest
import inspect
from functools import cache
from importlib import import_module
from pathlib import Path

import griffe

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "docs" / "reference"
_BENEATH = "minors pma claims spaces census ideals dpp graphical graphs io checker"
PACKAGES = [*(f"exactpma.{name}" for name in _BENEATH.split()), "exactpma"]
_MADE = "`make docs` writes this page from the docstrings. [Python API](../api.md) has the conventions."
_WIDTH = 100


@cache
def _library():
    options = {"docstring_parser": "numpy", "docstring_options": {"warnings": False}}
    return griffe.load("exactpma", search_paths=[ROOT], **options)


def public(package):
    """The package's public functions and classes, by name, as griffe reads them from the source."""
    module = import_module(package)
    values = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {
        name: _library().modules_collection[f"{value.__module__}.{value.__name__}"]
        for name, value in values.items()
        if not inspect.ismodule(value)
    }


@cache
def homes():
    """For each public function or class, the package on whose page it is described."""
    return {member: package for package in PACKAGES[::-1] for member in public(package).values()}


def members(cls):
    """The public attributes and methods of a class and of its bases here. An override inherits its text."""
    found = {}
    for base in [*reversed(cls.mro()), cls]:
        for name, member in base.members.items():
            if not name.startswith("_") and not member.is_class and (member.docstring or name not in found):
                found[name] = member
    return found


def _signature(name, function, *, returns=True):
    words = []
    for parameter in function.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not any(word.startswith("*") for word in words):
            words.append("*")
        if parameter.annotation:
            default = f" = {parameter.default}" if parameter.default and not stars else ""
            words.append(f"{stars}{parameter.name}: {parameter.annotation}{default}")
    result = f" -> {function.returns}" if returns else ""
    line = f"{name}({', '.join(words)}){result}"
    if len(line) > _WIDTH:
        line = f"{name}(\n" + "".join(f"    {word},\n" for word in words) + f"){result}"
    return f"```python\n{line}\n```"


def _imports(example, module):
    """Import lines for the names that an example takes from its module, so that it runs when pasted."""
    tree = ast.parse("".join(step.source for step in doctest.DocTestParser().get_examples(example)))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in ast.walk(tree):
        if isinstance(node, ast.alias):
            used.discard(node.asname or node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            used.discard(node.id)
        elif isinstance(node, ast.arg | ast.FunctionDef):
            used.discard(node.arg if isinstance(node, ast.arg) else node.name)
    public_paths = {member.path: f"{package}.{member.name}" for member, package in homes().items()}
    lines = []
    for name in sorted(used & module.members.keys()):
        path = module[name].canonical_path if _is_ours(module[name]) else module[name].target_path
        source, _, last = public_paths.get(path, path).rpartition(".")
        line = f"from {source} import {last}" if source else f"import {last}"
        lines.append(f">>> {line}\n" if last == name else f">>> {line} as {name}\n")
    return "".join(sorted(lines))


def _is_ours(member):
    return not member.is_alias or member.target_path.startswith("exactpma.")


def _one_line(text):
    return " ".join(text.split())


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _described(member):
    for section in member.docstring.parsed if member.docstring else ():
        match kind := section.kind.value:
            case "text":
                text, prompt, example = section.value.partition(">>>")
                yield text.strip()
                if prompt:
                    yield _example(prompt + example, member)
            case "examples":
                yield _example("\n\n".join(text for _, text in section.value), member)
            case "parameters" | "attributes":
                names = {}  # those that share a description share a row
                for entry in section.value:
                    names.setdefault(_one_line(entry.description), []).append(
                        f"`{entry.name}`".replace(", ", "`, `")
                    )
                yield _table((kind[:-1], "meaning"), [(", ".join(names[text]), text) for text in names])
            case "admonition":
                yield f"**{section.title}:** {_one_line(section.value.description)}"
            case _:
                entries = (
                    ": ".join(filter(None, [str(entry.annotation), entry.description]))
                    for entry in section.value
                )
                yield f"**{kind.capitalize()}:** {_one_line(' '.join(entries))}"


def _example(text, member):
    return f"```pycon\n{_imports(text, member.module)}{text}\n```"


def _class(cls):
    if "__init__" in cls.members and "Parameters\n" in cls.docstring.value:
        yield _signature(cls.name, cls["__init__"], returns=False)
    yield from _described(cls)
    attributes, methods = [], []
    for name, member in members(cls).items():
        text = (
            member.docstring.value.partition("\n\n>>>")[0].partition("\n\nExamples")[0]
            if member.docstring
            else ""
        )
        is_declared = member.is_attribute and member.annotation and "self." not in member.lines[0]
        if is_declared:
            attributes.append((f"`{name}`", f"`{member.annotation}`", _one_line(text)))
        elif member.is_function and (text or name.startswith("to_")):
            methods += [f"### {cls.name}.{name}", _signature(name, member), *_described(member)]
    if attributes:
        yield _table(("attribute", "type", "meaning"), attributes)
    yield from methods


def _page(package):
    names = public(package)
    summary = _library().modules_collection[package].docstring.lines[0]
    links = (f"[`{name}`]({homes()[member]}.md#{name.lower()})" for name, member in names.items())
    yield from (f"# {package}", summary, _MADE, ",\n".join(links))
    for name, member in names.items():
        if homes()[member] == package:
            yield f"## {name}"
            yield from _class(member) if member.is_class else [_signature(name, member), *_described(member)]


def _type_aliases(module):
    for member in module.members.values():
        if member.is_alias:
            continue
        if member.is_module:
            yield from _type_aliases(member)
        elif member.is_attribute and str(member.annotation) == "TypeAlias" and member.docstring:
            yield member.name, _one_line(member.docstring.value)


def pages():
    """The text of each page, by file name."""
    texts = {f"{package}.md": "\n\n".join(filter(None, _page(package))) + "\n" for package in PACKAGES}
    words = set("".join(c if c.isalnum() else " " for c in "".join(texts.values())).split())
    rows = sorted((f"`{name}`", text) for name, text in _type_aliases(_library()) if name in words)
    types = ["# Types in the signatures", _MADE, _table(("type", "meaning"), rows)]
    return texts | {"types.md": "\n\n".join(types) + "\n"}


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
