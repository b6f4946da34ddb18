"""One self-contained page of verdicts: no script, and nothing fetched."""

import math
from collections.abc import Iterator
from html import escape
from typing import Any

from exactpma import __version__
from exactpma.claims.definition import Claim
from exactpma.claims.results import ClaimResult
from exactpma.linalg.kernel import Kernel, Matrix
from exactpma.linalg.unpacking import item_names
from exactpma.numbers.conversion import Number, format_number
from exactpma.present.verdicts import Verdicts, caveat, explanation
from exactpma.spaces.showing import case_parts, is_graph, node_name, part_text

_MEANINGS = {
    "proved": "True for all values of the entries at the stated sizes.",
    "holds": "True on every case of the stated finite space. This is no proof beyond that space.",
    "not-refuted": "True on the cases sampled.",
    "refuted": "False, with a counterexample.",
    "vacuous": "No case met the hypotheses. Never a pass.",
    "undecided": "No answer: the time ran out, no proof was found, or something inexact took part.",
}
_MAX_DRAWN_NODES = 24
_STYLE = """
:root { color-scheme: light dark; --line: #8886; --good: light-dark(#17692f, #72d48c);
  --bad: light-dark(#b3261e, #ff948a); --open: light-dark(#855600, #f0c260) }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: break-word }
h3 { margin-bottom: .2rem } p { margin: .4rem 0 } a { color: inherit }
section { border-top: 1px solid var(--line); margin-top: 1.2rem; break-inside: avoid }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; text-align: left } .wide { overflow-x: auto }
.verdicts { width: 100% } .verdicts tr { border-bottom: 1px solid var(--line) }
.verdicts td + td, .matrix td { white-space: nowrap } .count, .matrix td, .matrix th { text-align: right }
.matrix { border-collapse: separate; border-inline: 2px solid; border-radius: .8rem; margin: .3rem 0 }
.small { opacity: .75; font-size: .9rem }
.proved, .holds { color: var(--good) } .refuted, .surprise { color: var(--bad) }
.not-refuted, .vacuous, .undecided { color: var(--open) } .surprise, dt { font-weight: 600 }
.case { display: flex; flex-wrap: wrap; gap: .5rem 2rem } .case > div { max-width: 100% }
.note { white-space: pre-wrap } svg { display: block } svg line { stroke: currentColor }
svg circle { fill: Canvas; stroke: currentColor }
svg text { fill: currentColor; font-size: 12px; text-anchor: middle; dominant-baseline: central }
"""
_PAGE = """<!doctype html>
<html lang="en">\n<head>\n<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="generator" content="exactpma {version}">
<title>Verdicts</title>\n<style>{style}</style>\n</head>\n<body>\n<h1>Verdicts</h1>
<p>{expected} of {total} as expected. Checked by exactpma {version}.</p>
<div class="wide"><table class="verdicts">
<tr><th>claim</th><th>verdict</th><th>expected</th><th class="count">cases</th></tr>
{rows}
</table></div>\n<h2>What the verdicts mean</h2>\n<dl>
{meanings}
</dl>\n<h2>The claims</h2>
{sections}
</body>\n</html>
"""


def report(verdicts: Verdicts) -> str:
    results = [result for _, result in verdicts]
    used = [word for word in _MEANINGS if any(result.verdict == word for result in results)]
    return _PAGE.format(
        version=__version__,
        style=_STYLE,
        expected=sum(result.as_expected for result in results),
        total=len(results),
        rows="\n".join(_row(result, number) for number, result in enumerate(results, 1)),
        meanings="\n".join(f"<dt>{_verdict(word)}</dt><dd>{_MEANINGS[word]}</dd>" for word in used),
        sections="\n".join(line for k, verdict in enumerate(verdicts, 1) for line in _section(*verdict, k)),
    )


def _verdict(word: str) -> str:
    return f'<span class="{escape(word)}">{escape(word)}</span>'


def _row(result: ClaimResult, number: int) -> str:
    surprise = "" if result.as_expected else ' <span class="surprise">(not met)</span>'
    return (
        f'<tr><td><a href="#claim-{number}">{escape(result.name)}</a></td>'
        f"<td>{_verdict(result.verdict)}{escape(caveat(result))}</td>"
        f'<td>{escape(result.expected)}{surprise}</td><td class="count">{result.cases:,}</td></tr>'
    )


def _section(claim: Claim, result: ClaimResult, number: int) -> Iterator[str]:
    yield f'<section id="claim-{number}"><h3>{escape(result.name)}: {_verdict(result.verdict)}</h3>'
    if result.statement:
        yield f"<p>{escape(result.statement)}</p>"
    if covered := "\n".join(result.covered()):
        yield f'<p class="small note">Covered: {escape(covered)}</p>'
    if found := result.refutation:
        yield '<p><b>Counterexample</b></p><div class="case">'
        for label, part in case_parts(found.case, claim.labels):
            yield f'<div class="wide"><div class="small">{escape(label)}</div>{_part(part)}</div>'
        yield "</div>"
    notes = explanation(found) if found else []
    yield from (f'<p class="note">{escape(note)}</p>' for note in (*notes, *result._doubts(), *result.proof))
    yield "</section>"


def _part(part: Any) -> str:
    if isinstance(part, Matrix):
        return _matrix(part)
    is_drawn = is_graph(part) and not part.is_directed() and len(part) <= _MAX_DRAWN_NODES
    drawing = _drawing(part) if is_drawn else ""
    return f'{drawing}<span class="note">{escape(part_text(part))}</span>'


def _number(value: Number | int) -> str:
    return format_number(value).replace("sqrt", "√").replace("-", "−")


def _matrix(kernel: Matrix) -> str:
    rows = ["".join(f"<td>{_number(entry)}</td>" for entry in row) for row in kernel]
    if isinstance(kernel, Kernel) and kernel.names != item_names(None, kernel.n):
        labels = [f"<th>{escape(name)}</th>" for name in kernel.names]
        rows = ["<td></td>" + "".join(labels), *map(str.__add__, labels, rows)]
    return '<table class="matrix">' + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"


def _drawing(graph: Any) -> str:
    """The nodes on a circle. A name too long for its node is left to the text below."""
    radius = max(50, 6 * len(graph))
    angles = {node: math.tau * index / len(graph) for index, node in enumerate(graph)}
    x = {node: round(radius * (1 + math.sin(angle)) + 16) for node, angle in angles.items()}
    y = {node: round(radius * (1 - math.cos(angle)) + 16) for node, angle in angles.items()}
    lines = [f'<line x1="{x[a]}" y1="{y[a]}" x2="{x[b]}" y2="{y[b]}"/>' for a, b in graph.edges()]
    for node in graph:
        name = node_name(graph, node)
        lines.append(
            f'<circle cx="{x[node]}" cy="{y[node]}" r="14"/><text x="{x[node]}" y="{y[node]}">'
            f"{escape(name if len(name) < 4 else name[:2] + '…')}</text>"
        )
    side = 2 * radius + 32
    return f'<svg width="{side}" height="{side}" role="img" aria-label="the graph">{"".join(lines)}</svg>'
