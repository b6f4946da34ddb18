"""What `verify` and `search` share: their options, their run and their report."""

import shutil
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Any

from exactpma.claims.definition import Claim
from exactpma.claims.loading import load_claims
from exactpma.claims.results import ClaimResult, covered_in_brief, qualified_verdict
from exactpma.claims.running import ENGINES, run_claims
from exactpma.claims.stages.counts import Settings
from exactpma.cli.options import add_budget, add_outputs
from exactpma.cli.report import Report, Status
from exactpma.cli.run_options import add_run_options, run_options_from
from exactpma.present.verdicts import Entry
from exactpma.runtime.columns import aligned
from exactpma.runtime.errors import InputError
from exactpma.spaces.showing import count_text, plain_data


def add_claim_options(parser: ArgumentParser) -> None:
    parser.add_argument("--deep", action="store_true", help="use each claim's larger space")
    parser.add_argument("--list", action="store_true", help="name the claims, and run none")
    add_engine(parser)
    add_budget(parser, seed=True)
    add_outputs(parser, certificate=True, latex=True)
    parser.add_argument("--report", metavar="FILE.html", help="write the verdicts as one web page")
    add_run_options(parser)


def add_engine(parser: ArgumentParser) -> None:
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="python forces the plain run")


def claims_report(args: Namespace, search_cases: int | None) -> Report:
    options = run_options_from(args)
    with redirect_stdout(sys.stderr):  # what a claim prints is no part of the answer
        claims = load_claims(*args.claims)
        if args.list:
            return listing(claims, args.deep, "claims")
        if not claims:
            raise InputError("no catalogue is installed; name a file of claims, or reinstall exactpma")
        results = run_claims(
            claims,
            Settings(args.deep, args.seed, search_cases, args.engine),
            options,
            args.jobs,
            args.timeout,
        )
    entries = [_entry(claim, result) for claim, result in zip(claims, results, strict=True)]

    def page(path: str) -> None:
        from exactpma.present.html import write_report

        write_report(entries, path)

    def latex() -> str:
        from exactpma.present.latex import verdicts

        return verdicts(entries)

    return Report(
        text=lambda: _text(results, args),
        data=lambda: {"claims": list(map(_data, results)), "seed": str(args.seed)},
        status=_status(results),
        certificate=lambda: _certificate(results),
        latex=latex,
        page=page,
    )


def _status(results: Sequence[ClaimResult]) -> Status:
    if any(result.surprising for result in results):
        return Status.NO
    return Status.DONE if all(r.complete and not r.reason for r in results) else Status.UNDECIDED


def listing(claims: Sequence[Claim], deep: bool, key: str) -> Report:
    def data(claim: Claim) -> dict[str, Any]:
        size = plain_data(claim.space(deep).size)
        return {"name": claim.name, "statement": claim.statement, "expected": claim.expected, "size": size}

    width = max((len(claim.name) for claim in claims), default=0)
    return Report(
        text=lambda: (f"{claim.name:{width}}  {claim.statement}".rstrip() for claim in claims),
        data=lambda: {key: list(map(data, claims))},
    )


def _entry(claim: Claim, result: ClaimResult) -> Entry:
    found = result.refutation
    return Entry(
        result.name,
        result.verdict,
        result.expected,
        result.cases,
        result.statement,
        "\n".join(result.covered()),
        result.counterexample,
        (*found.reasons, f"This counterexample is {found.standing}.") if found else (),
        labels=claim.labels,
        caveat=qualified_verdict(result).partition(", ")[2],
        proof=result.proof,
        latex_proof=result._latex_proof,
    )


def _certificate(results: Sequence[ClaimResult]) -> dict[str, Any] | None:
    from exactpma import certificates

    documents: list[dict[str, Any]] = [
        document for result in results for document in result._documents() if document
    ]
    return certificates.bundle(documents) if len(documents) > 1 else documents[0] if documents else None


def _data(result: ClaimResult) -> dict[str, Any]:
    found = result.refutation
    return {
        "name": result.name,
        "verdict": result.verdict,
        "expected": result.expected,
        "cases": plain_data(result.cases),
        "counterexample": found
        and {
            "case": plain_data(found.case),
            "text": found.text,
            "notes": found.reasons,
            "smallest": found.smallest,
            "snippet": found.snippet,
        },
        "statement": result.statement,
        "certified": result.certified,
        "formula": result.formula,
        "proof": result.proof,
        "reason": result.reason,
        "closest": result.closest
        and {
            "case": plain_data(result.closest.case),
            "text": result.closest.text,
            "slack": plain_data(result.closest.slack),
            "comparison": result.closest.comparison,
        },
        "warning": result.warning,
    } | account(result)


def account(result: Any) -> dict[str, Any]:
    """The JSON keys that claims and statistics share."""
    return {
        "examined": plain_data(result.examined),
        "coverage": [plain_data(asdict(part)) for part in result.coverage],
        "engine": result.engine,
        "engine_reason": result.engine_reason,
        "exact": result.exact,
        "float_line": result.float_line,
    }


def _text(results: Sequence[ClaimResult], args: Namespace) -> Iterator[str]:
    if args.shard and all(result.complete for result in results):
        then = (
            "Add up all the shards with --merge."
            if args.checkpoint
            else "It was not saved: see --checkpoint."
        )
        yield f"Shard {args.shard[0]}/{args.shard[1]} is done. {then}"
    if len(results) == 1:
        yield str(results[0])
    else:
        yield from (_summary(results), "", *_table(results))
    for result in results:
        if found := result.refutation:
            if len(results) > 1:
                yield from ("", f"Counterexample to {result.name}, {found.standing}:", *found.lines())
            if len(results) == 1 or not result.as_expected:
                yield from ("", "To see it again, in Python:", textwrap.indent(found.snippet, "  "))
    if len(results) > 1:
        for title, told in (
            ("A float took part", [f"{r.name}: {r.float_line}" for r in results if r.float_line]),
            ("Undecided", [f"{r.name}: {r.reason}" for r in results if r.reason]),
            ("Warning", [f"{r.name}: {r.warning}" for r in results if r.warning]),
            ("Closest call", [f"{r.name}: {r.closest.comparison}" for r in results if r.closest]),
            ("Run in Python", [f"{r.name}: {r.engine_reason}" for r in results if r.engine_reason]),
        ):
            yield from ("", f"{title}:", *(f"  {line}" for line in told)) if told else ()
        yield from ("", "Run one claim alone to see exactly which spaces it covered.")
    if not all(result.complete for result in results):
        yield from ("", unfinished(args))


def unfinished(args: Namespace) -> str:
    if args.merge:
        return "Some work is missing: run every shard to its end, and merge them all."
    if args.checkpoint:
        return "The time ran out. Run the same command again to go on."
    return "The time ran out. Raise --timeout, or add --checkpoint FOLDER so that a later run goes on."


def _summary(results: Sequence[ClaimResult]) -> str:
    tally = ", ".join(
        f"{count} {verdict}"
        for verdict, count in Counter(
            qualified_verdict(r).replace(", ", " but ") for r in results
        ).most_common()
    )
    surprises = [r.name for r in results if r.surprising]
    if surprises:
        return f"{len(results)} claims: {tally}. NOT as expected: {', '.join(surprises)}."
    return f"{len(results)} claims: {tally}." + " All as expected." * all(r.as_expected for r in results)


def _table(results: Sequence[ClaimResult]) -> Iterator[str]:
    """A line for each claim. On a terminal too narrow for that, the statements go beneath."""
    cells = [("claim", "verdict", "covered", "met hypotheses")] + [
        (
            r.name,
            qualified_verdict(r) + f", NOT {r.expected}" * r.surprising,
            covered_in_brief(r),
            count_text(r.cases),
        )
        for r in results
    ]
    rows = aligned(cells, "<<<>")
    statements = ["statement", *(result.statement for result in results)]
    lines = [f"{row}  {statement}".rstrip() for row, statement in zip(rows, statements, strict=True)]
    width = shutil.get_terminal_size().columns
    if not sys.stdout.isatty() or max(map(len, lines)) <= width:
        yield from lines
        return
    yield rows[0]
    for row, result in zip(rows[1:], results, strict=True):
        yield row
        yield from textwrap.wrap(result.statement, width, initial_indent="  ", subsequent_indent="  ")
