"""The commands that run claims: `verify` and `search`."""

import re
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import asdict
from importlib import import_module
from typing import Any

from exactpma import certificates, present
from exactpma.claims.definition import Claim
from exactpma.claims.loading import load_claims, origins
from exactpma.claims.results import WIDTH, ClaimResult, Result, covered_in_brief, qualified_verdict
from exactpma.claims.running import ENGINES, run_claims, run_groups
from exactpma.claims.stages import Settings
from exactpma.claims.stages.planning import SEARCH_CASES
from exactpma.cli.options import add_budget, add_outputs, add_run_options, run_options_from, whole_number
from exactpma.cli.report import Report, Status, printing
from exactpma.runtime.atomic import write_text
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import RunOptions
from exactpma.runtime.errors import InputError
from exactpma.spaces.showing import plain_data

_DETAILS = "Run one claim alone to see exactly which spaces it covered."
_CATALOGUE_DETAILS = (
    "N is the size of a matrix or graph. `exactpma verify NAME` shows a proof or a counterexample."
)


def configure_verify(parser: ArgumentParser) -> None:
    parser.add_argument("claims", nargs="*", metavar="NAME|FILE.py", help="default: the whole catalogue")
    _add_claim_options(parser)


def run_verify(args: Namespace) -> Report:
    """Check claims on every case of their spaces: the catalogue of published results, or your own.

      exactpma verify                      the whole catalogue
      exactpma verify theorem-2 --deep     one result, on its larger space
      exactpma verify conjectures.py       every @claim in your file; FILE.py:NAME picks one

    The exit status is 0 when each verdict is the expected one, 1 when one is not, and 3 when time ran out.
    """
    return _run(args, search_cases=None)


def configure_search(parser: ArgumentParser) -> None:
    parser.add_argument("claims", nargs="+", metavar="NAME|FILE.py", help="FILE.py:NAME picks one claim")
    add_cases(parser, "the effort: cases to try exactly for each claim")
    _add_claim_options(parser)


def run_search(args: Namespace) -> Report:
    """Hunt for a counterexample in a space too big to finish, and shrink it.

    The search reads the claim's formula: it solves the equations among the hypotheses, climbs in floats
    towards the failing side of the comparisons, and confirms each case exactly. If it finds nothing, it
    shows its closest call.

      exactpma search conjecture.py --cases 1000000 --seed 7 --certificate found.json
    """
    return _run(args, args.cases)


def add_cases(parser: ArgumentParser, meaning: str) -> None:
    meaning += f" (default: {SEARCH_CASES:,})"
    parser.add_argument("--cases", type=whole_number(1), default=SEARCH_CASES, metavar="M", help=meaning)


def _add_claim_options(parser: ArgumentParser) -> None:
    add_running(parser, "claim")
    add_outputs(parser, certificate=True, latex=True)
    parser.add_argument("--report", metavar="FILE.html", help="write the verdicts as one web page")


def add_running(parser: ArgumentParser, noun: str) -> None:
    """The options for running claims or statistics."""
    parser.add_argument("--deep", action="store_true", help=f"use each {noun}'s larger space")
    parser.add_argument("--list", action="store_true", help=f"name the {noun}s, and run none")
    parser.add_argument("--engine", choices=ENGINES, default="auto", help="python forces the plain run")
    add_budget(parser, seed=True)
    add_run_options(parser)


def _run(args: Namespace, search_cases: int | None) -> Report:
    options = run_options_from(args)
    with redirect_stdout(sys.stderr):  # what a claim prints is no part of the answer
        claims = load_claims(*args.claims)
        if args.list:
            return listing(claims, args.deep, "claims")
        if not claims:
            raise InputError("no catalogue is installed; name a file of claims, or reinstall exactpma")
    settings, deadline = Settings(args.deep, args.seed, search_cases, args.engine), Deadline(args.timeout)

    def run_all() -> list[ClaimResult]:
        with redirect_stdout(sys.stderr):
            return run_claims(claims, settings, options, args.jobs, deadline)

    if args.claims or args.json or args.latex:
        results = run_all()
        lines = _text(results)
    else:
        sections = _sections(claims)
        if options == RunOptions():
            groups = run_groups(list(sections.values()), settings, args.jobs, deadline)
        else:  # a checkpoint or a cluster takes the catalogue as one run
            finished = {result.name: result for result in run_all()}
            groups = ([finished[claim.name] for claim in section] for section in sections.values())
        by_name = {result.name: result for result in _print_sections(sections, groups)}
        results = [by_name[claim.name] for claim in claims]
        lines = _catalogue_ending(results)
    verdicts = list(zip(claims, results, strict=True))

    return Report(
        text=lambda: with_progress(lines, all(result.complete for result in results), args),
        data=lambda: {"claims": list(map(_data, results)), "seed": str(args.seed)},
        status=_status(results),
        certificate=lambda: certificates.bundle(d for result in results for d in result._documents()),
        latex=lambda: present.verdicts.as_latex(verdicts),
        page=lambda path: write_text(path, present.html.report(verdicts)),
    )


def _status(results: Sequence[ClaimResult]) -> Status:
    if any(result.surprising for result in results):
        return Status.NO
    return Status.DONE if all(r.complete and not r.reason for r in results) else Status.UNDECIDED


def listing(claims: Sequence[Claim], deep: bool, key: str) -> Report:
    def data(claim: Claim) -> dict[str, Any]:
        size = plain_data(claim.space(deep).size)
        return {"name": claim.name, "statement": claim.statement, "expected": claim.expected, "size": size}

    def text() -> Iterator[str]:
        for claim in claims:
            yield claim.name
            yield from _wrapped(claim.statement, "    ", "    ")

    return Report(text, lambda: {key: list(map(data, claims))})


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


def account(result: Result) -> dict[str, Any]:
    """The JSON keys that claims and statistics share."""
    return {
        "examined": plain_data(result.examined),
        "coverage": [plain_data(asdict(part)) for part in result.coverage],
        "engine": result.engine,
        "engine_reason": result.engine_reason,
        "exact": result.exact,
        "float_line": result.float_line,
    }


def _sections(claims: Sequence[Claim]) -> dict[str, list[Claim]]:
    """The catalogue under the headings that its packages give in `CONTENTS`."""
    unplaced = {claim.name: claim for claim in claims}
    sections: dict[str, list[Claim]] = {}
    for package in dict.fromkeys(str(origins[claim]).partition(".")[0] for claim in claims):
        for heading, names in getattr(import_module(package), "CONTENTS", {}).items():
            sections.setdefault(heading, []).extend(unplaced.pop(name) for name in names if name in unplaced)
    sections["Other claims"] = list(unplaced.values())
    return {heading: section for heading, section in sections.items() if section}


def _print_sections(headings: Iterable[str], groups: Generator[list[ClaimResult]]) -> list[ClaimResult]:
    """Print each section as soon as it is done. Returns all the results."""
    results = []
    with closing(groups):
        for heading in headings:
            with printing():
                print(heading, "-" * len(heading), sep="\n")
            with redirect_stdout(sys.stderr):
                group = next(groups)
            with printing():
                print(*_table(group), "", sep="\n")
            results += group
    return results


def _catalogue_ending(results: Sequence[ClaimResult]) -> Iterator[str]:
    yield from _wrapped(_summary(results))
    for result in results:
        if result.surprising:
            yield from _counterexample(result)
    yield from _remarks(results)
    yield _CATALOGUE_DETAILS


def _text(results: Sequence[ClaimResult]) -> Iterator[str]:
    if len(results) == 1:
        yield str(results[0])
        yield from _snippet(results[0])
    else:
        yield from (*_wrapped(_summary(results)), "", *_table(results))
        for result in results:
            yield from _counterexample(result)
        yield from (*_remarks(results), "", _DETAILS)


def with_progress(lines: Iterable[str], complete: bool, args: Namespace) -> Iterator[str]:
    """The answer, after word of a finished shard, or before word of how to finish the run."""
    if args.shard and complete:
        then = (
            "Add up all the shards with --merge."
            if args.checkpoint
            else "It was not saved: see --checkpoint."
        )
        yield f"Shard {args.shard[0]}/{args.shard[1]} is done. {then}"
    yield from lines
    if complete:
        return
    if args.merge:
        yield "\nSome work is missing: run every shard to its end, and merge them all."
    elif args.checkpoint:
        yield "\nThe time ran out. Run the same command again to go on."
    else:
        yield "\nThe time ran out. Raise --timeout, or add --checkpoint FOLDER so that a later run goes on."


def _counterexample(result: ClaimResult) -> Iterator[str]:
    if found := result.refutation:
        yield from ("", *_wrapped(f"Counterexample to {result.name}, {found.standing}:"), *found.lines())
        if not result.as_expected:
            yield from _snippet(result)


def _snippet(result: ClaimResult) -> Iterator[str]:
    if result.refutation:
        yield from ("", "To see it again, in Python:", textwrap.indent(result.refutation.snippet, "  "))


def _remarks(results: Sequence[ClaimResult]) -> Iterator[str]:
    """Whatever weakens a verdict, by kind."""
    kinds: dict[str, dict[str, str | None]] = {
        "A float took part": {result.name: result.float_line for result in results},
        "Undecided": {result.name: result.reason for result in results},
        "Warning": {result.name: result.warning for result in results},
        "Closest call": {result.name: result.closest.comparison for result in results if result.closest},
    }
    for title, remarks in kinds.items():
        if any(remarks.values()):
            yield from ("", f"{title}:")
        for name, remark in remarks.items():
            if remark:
                yield from _wrapped(f"{name}: {remark}", "  ", "    ")


def _summary(results: Sequence[ClaimResult]) -> str:
    verdicts = Counter(qualified_verdict(result).replace(", ", " but ") for result in results)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    surprises = [r.name for r in results if r.surprising]
    if surprises:
        return f"{len(results)} claims: {tally}. NOT as expected: {', '.join(surprises)}."
    return f"{len(results)} claims: {tally}." + " All as expected." * all(r.as_expected for r in results)


def _table(results: Sequence[ClaimResult]) -> Iterator[str]:
    """For each claim its verdict, name and reach, and beneath them its statement."""
    verdicts = [
        qualified_verdict(result) + f", NOT {result.expected}" * result.surprising for result in results
    ]
    column = max(len("refuted"), *map(len, verdicts)) + 2
    for verdict, result in zip(verdicts, results, strict=True):
        yield from _wrapped(
            f"{result.name}: {covered_in_brief(result)}", verdict.ljust(column), " " * (column + 2)
        )
        yield from _wrapped(result.statement, " " * (column + 2), " " * (column + 2))


def _wrapped(text: str, first: str = "", later: str = "") -> list[str]:
    """No line breaks inside a name, a number or an `N = 3`."""
    glued = re.sub(r"\bN = \d+( to \d+)?", lambda found: found[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(
        glued,
        WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )
    return [line.replace("\0", " ") for line in lines]
