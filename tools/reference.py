"""Write docs/reference/, a page for each public package, from the docstrings: `python -m tools.reference`."""

import ast
import builtins
import doctest
import inspect
import re
import sys
from functools import cache
from importlib import import_module
from itertools import pairwise
from pathlib import Path

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
_BENEATH = "minors pma claims spaces census ideals dpp graphical graphs io checker"
PACKAGES = [*(f"exactpma.{name}" for name in _BENEATH.split()), "exactpma"]
_ALIASES = ("exactpma.numbers.aliases", "exactpma.minors.table", "exactpma.graphical.models.model")
_MADE = "`make docs` writes this page from the docstrings. [Python API](../api.md) has the conventions."
_WIDTH = 100


@cache
def _tree(module):
    return ast.parse(inspect.getsource(import_module(module)))


def definition(value):
    """The syntax of a function or class. Its annotations are as written, with their aliases."""
    named = (node for node in _tree(value.__module__).body if getattr(node, "name", "") == value.__name__)
    return list(named)[-1]


def public(package):
    module = import_module(package)
    values = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {name: value for name, value in values.items() if not inspect.ismodule(value)}


@cache
def homes():
    """The package on whose page each public function or class is described, and its name there."""
    return {value: (package, name) for package in PACKAGES[::-1] for name, value in public(package).items()}


def sections(docstring):
    """A NumPy-style docstring by heading. The opening text is under "", and ends at the first example."""
    opening, *rest = re.split(r"^(\w[\w ]*)\n-{3,}\n", docstring or "", flags=re.MULTILINE)
    text, prompt, example = opening.partition(">>>")
    found = {"": text, **dict(zip(rest[::2], rest[1::2], strict=True))}
    if prompt:
        found["Examples"] = prompt + example
    return {heading: body.strip() for heading, body in found.items() if body.strip()}


def parameters(section):
    """Pairs of (names, meaning)."""
    entries = re.findall(r"^(\S[^:\n]*).*\n?((?:[ ]+.*\n?)*)", section, flags=re.MULTILINE)
    return [(re.findall(r"\w+", names), " ".join(meaning.split())) for names, meaning in entries]


def members(cls):
    """The public fields and methods of a class and of its bases here: name -> (node, docstring, module)."""
    found = {}
    for base in cls.__mro__[::-1]:
        if not base.__module__.startswith("exactpma."):
            continue
        for name, node, text in _documented(definition(base).body):
            if not name.startswith("_"):
                found[name] = node, text or found.get(name, (None, ""))[1], base.__module__
    return found


def _documented(body):
    for node, after in pairwise([*body, None]):
        if isinstance(node, ast.FunctionDef):
            yield node.name, node, ast.get_docstring(node) or ""
        elif isinstance(node, ast.AnnAssign):
            is_text = isinstance(after, ast.Expr) and isinstance(after.value, ast.Constant)
            yield node.target.id, node, " ".join(after.value.value.split()) if is_text else ""


def _type(node):
    is_quoted = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return node.value if is_quoted else ast.unparse(node)


def _signature(name, function, *, returns=True):
    spec = function.args
    defaults = dict(zip(spec.args[::-1], spec.defaults[::-1], strict=False))
    defaults |= dict(zip(spec.kwonlyargs, spec.kw_defaults, strict=True))

    def shown(argument):
        default = defaults.get(argument)
        return f"{argument.arg}: {_type(argument.annotation)}" + (
            f" = {ast.unparse(default)}" if default else ""
        )

    words = [shown(argument) for argument in spec.posonlyargs + spec.args if argument.annotation]
    words += ["*" + shown(spec.vararg)] if spec.vararg else ["*"] * bool(spec.kwonlyargs)
    words += [*map(shown, spec.kwonlyargs), *(["**" + shown(spec.kwarg)] if spec.kwarg else [])]
    result = f" -> {_type(function.returns)}" * returns
    if len(line := f"{name}({', '.join(words)}){result}") <= _WIDTH:
        return line
    return f"{name}(\n" + "".join(f"    {word},\n" for word in words) + f"){result}"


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
    lines, names = [], {}
    for name in sorted(used & (vars(sys.modules[module]).keys() - vars(builtins).keys())):
        value = getattr(sys.modules[module], name)
        if inspect.ismodule(value):
            lines.append(f"import {value.__name__}" + f" as {name}" * (name != value.__name__))
        else:
            source = homes()[value][0] if value in homes() else value.__module__
            names.setdefault(source, []).append(name)
    lines += [f"from {source} import {', '.join(names[source])}" for source in sorted(names)]
    return "".join(f">>> {line}\n" for line in lines)


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _described(docstring, module):
    for heading, body in sections(docstring).items():
        if heading == "Examples":
            yield f"```pycon\n{_imports(body, module)}{body}\n```"
        elif heading in ("Parameters", "Attributes"):
            rows = [(", ".join(f"`{name}`" for name in names), text) for names, text in parameters(body)]
            yield _table((heading.lower()[:-1], "meaning"), rows)
        elif heading:
            typed = re.sub(r"\A(.+)\n +", r"\1. ", body)  # a type, with its meaning indented below
            yield f"**{heading}:** {_one_line(typed)}"
        else:
            yield body


def _one_line(text):
    return " ".join(text.split())


def _class(name, cls):
    node = definition(cls)
    if "Parameters" in sections(ast.get_docstring(node)):
        for function in node.body:
            if getattr(function, "name", "") == "__init__":
                yield f"```python\n{_signature(name, function, returns=False)}\n```"
    yield from _described(ast.get_docstring(node), cls.__module__)
    attributes, methods = [], []
    for member, (node, text, module) in members(cls).items():
        if isinstance(node, ast.AnnAssign):
            attributes.append((f"`{member}`", f"`{_type(node.annotation)}`", text))
        elif any("property" in ast.unparse(decorator) for decorator in node.decorator_list):
            attributes.append(
                (f"`{member}`", f"`{_type(node.returns)}`", _one_line(sections(text).get("", "")))
            )
        elif text or member.startswith("to_"):
            methods += [f"### {name}.{member}", f"```python\n{_signature(member, node)}\n```"]
            methods += _described(text, module)
    if attributes:
        yield _table(("attribute", "type", "meaning"), attributes)
    yield from methods


def _page(package):
    names = public(package)
    summary = import_module(package).__doc__.partition("\n")[0]
    links = (
        f"[`{name}`]({homes()[value][0]}.md#{homes()[value][1].lower()})" for name, value in names.items()
    )
    blocks = [f"# {package}", summary, _MADE, ",\n".join(links)]
    for name, value in names.items():
        if homes()[value] != (package, name):
            continue
        blocks.append(f"## {name}")
        if inspect.isclass(value):
            blocks += _class(name, value)
        else:
            blocks.append(f"```python\n{_signature(name, definition(value))}\n```")
            blocks += _described(inspect.getdoc(value), value.__module__)
    return blocks


def _types():
    documented = (entry for module in _ALIASES for entry in _documented(_tree(module).body))
    rows = [
        (f"`{name}`", text) for name, node, text in documented if isinstance(node, ast.AnnAssign) and text
    ]
    return ["# Types in the signatures", _MADE, _table(("type", "meaning"), sorted(rows))]


def pages():
    """The text of each page, by file name."""
    blocks = {"types.md": _types()} | {f"{package}.md": _page(package) for package in PACKAGES}
    return {name: "\n\n".join(page) + "\n" for name, page in blocks.items()}


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, encoding="utf-8", newline="\n")
