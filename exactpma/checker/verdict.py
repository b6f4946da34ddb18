"""Read a certificate, check each fact in it, and say what was and was not established."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from . import claims, every_size, graphical, implications, kernels, minors, models, signs
from .fields import Caveat, Fields, printable
from .limits import DEFAULT_SECONDS, MAX_BYTES, Budget, OutOfTime, Refused, Rejected, budget, require

FORMAT, VERSION = "exactpma-certificate", 3
# The arguments behind the other kinds hold only for real numbers.
_COMPLEX_KINDS = frozenset(
    [
        "solution",
        "equivalence",
        "inequivalence",
        "minors",
        "point-masses",
        "signed",
        "dense",
        "admissible",
        "data",
    ]
)
_NOT_RUN = "its code is Python, which the checker never runs"


@dataclass(frozen=True)
class Verdict:
    """`valid` is None when the time ran out. The lines are indented to show what each fact is about.

    Examples
    --------
    >>> import json
    >>> fact = {"kind": "signed", "kernel": [["1", "2"], ["-2", "1"]], "items": ["a", "b"], "holds": True}
    >>> text = json.dumps({"format": "exactpma-certificate", "version": 2, **fact})
    >>> verdict = recheck(text)
    >>> bool(verdict), verdict.exit_status
    (True, 0)
    """

    valid: bool | None
    reason: str
    established: tuple[str, ...] = ()
    not_established: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.valid is True

    @property
    def exit_status(self) -> int:
        return {True: 0, False: 1, None: 3}[self.valid]

    def __str__(self) -> str:
        lines = [{True: "valid", False: "rejected", None: "undecided"}[self.valid] + f": {self.reason}"]
        for title, section in (("established", self.established), ("not established", self.not_established)):
            lines += [f"{title}:", *(f"  {line}" for line in section)] if section else []
        return "\n".join(lines)


def recheck(text: str | bytes, timeout: float = DEFAULT_SECONDS) -> Verdict:
    """Check a certificate's text.

    Parameters
    ----------
    text
        The content of a file that `--certificate` wrote.
    timeout
        In seconds.

    Returns
    -------
    A `Verdict`.

    Raises
    ------
    Refused
        If the text is no certificate, or is past a limit.

    Examples
    --------
    >>> import json
    >>> fact = {"kind": "signed", "kernel": [["1", "2"], ["-2", "1"]], "items": ["a", "b"], "holds": True}
    >>> text = json.dumps({"format": "exactpma-certificate", "version": 2, **fact})
    >>> recheck(text).valid, recheck(text.replace("-2", "-3")).valid
    (True, False)
    """
    token = budget.set(Budget(timeout))
    try:
        fields = _open(text)
        lines = list(_checked(fields))
        fields.finish()
    except Rejected as fault:
        return Verdict(False, str(fault))
    except OutOfTime as spent:
        return Verdict(None, str(spent))
    except RecursionError:
        raise Refused("the file is nested too deeply to be a certificate") from None
    finally:
        budget.reset(token)
    caveats = [line for line in lines if isinstance(line, Caveat)]
    caveats.append(Caveat("that the data in the certificate are the data you meant"))
    established = tuple(line for line in lines if not isinstance(line, Caveat))
    reason = next(line for line in reversed(established) if not line.startswith(" "))
    if fields.get("kind", str) == "facts":
        reason = "each fact in the certificate was recomputed"
    if unchecked := sum(caveat.endswith(_NOT_RUN) for caveat in caveats):
        which = f" for {unchecked} of the claims" if fields.get("kind", str) == "facts" else ""
        reason = (
            f"no refutation was checked{which}, since a claim's own code is never run; any facts listed hold"
        )
    return Verdict(True, reason, established, tuple(dict.fromkeys(map(str, caveats))))


def _open(text: str | bytes) -> Fields:
    def members(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) != len(pairs):
            raise ValueError("an object repeats a key")
        return found

    def whole(digits: str) -> int:
        if len(digits) > 18:
            raise ValueError("a long number must be written as a string")
        return int(digits)

    if len(text) > MAX_BYTES:
        raise Refused(f"the file is past the limit of {MAX_BYTES >> 20} MB; certify a smaller case")
    try:
        data = json.loads(text, object_pairs_hook=members, parse_int=whole)
    except ValueError as error:
        raise Refused(f"the file is not a certificate ({error}); write one with --certificate") from None
    if type(data) is not dict or data.pop("format", None) != FORMAT:
        raise Refused(f'the file lacks "format": "{FORMAT}"; write a certificate with --certificate')
    if type(version := data.pop("version", None)) is not int or version < 1:
        raise Refused("the certificate has no valid version; write it again with --certificate")
    if version > VERSION:
        raise Refused(f"the certificate has version {version}, and this reads {VERSION}; upgrade exactpma")
    return Fields(data)


def _checked(fields: Fields) -> Iterator[str]:
    kind = fields.choice("kind", _CHECKS)
    fields.takes_complex = kind in _COMPLEX_KINDS
    lines = list(_CHECKS[kind](fields))
    yield from (f"with {text}" for text in fields.shown.values())
    yield from lines


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (line if isinstance(line, Caveat) else f"  {line}" for line in lines)


def _check_facts(fields: Fields) -> Iterator[str]:
    require(fields.get("facts", list), f"{fields.place('facts')} is empty")
    for number, fact in enumerate(fields.objects("facts"), 1):
        lines = list(_checked(fact))
        apart = fact.shown or fact.has("nodes")  # it brings data that the next fact does not share
        if apart:
            yield f"fact {number}:"
        yield from _indented(lines) if apart else lines


def _check_data(fields: Fields) -> Iterator[str]:
    if fields.has("kernel"):
        fields.matrix("kernel")
    elif fields.has("model"):
        models.read_model(fields, [], only_independence=True)
    else:
        graphical.read_graph(fields)
    yield "nothing more: these data are only recorded"


def _check_counterexample(fields: Fields) -> Iterator[str]:
    claim, checked = printable(fields.get("claim", str), 80), False
    statement = printable(fields.get("statement", str), 400)
    yield Caveat(
        f"that the case refutes '{claim}'" + (f" ({statement})" if statement else "") + f": {_NOT_RUN}"
    )
    for part in fields.objects("case"):
        label = f"'{printable(part.get('label', str), 40)}' in the case against '{claim}'"
        if part.has("text"):
            yield Caveat(
                f"anything about {label}, which is given as '{printable(part.get('text', str), 200)}'"
            )
        else:
            checked = True
            yield f"of {label}:"
            yield from _indented(_checked(part))
    require(checked, "the case holds no fact to check")


_CHECKS: dict[str, Callable[[Fields], Iterator[str]]] = {
    "solution": kernels.check_solution,
    "no-solution": signs.check_no_solution,
    "no-matrix": signs.check_no_matrix,
    "equivalence": minors.check_equivalence,
    "inequivalence": minors.check_inequivalence,
    "minors": minors.check_minors,
    "point-masses": kernels.check_point_masses,
    "signed": kernels.check_signed,
    "dense": kernels.check_dense,
    "condition3": kernels.check_condition3,
    "admissible": kernels.check_admissible,
    "identifiable": signs.check_identifiable,
    "independence": graphical.check_independence,
    "structure": graphical.check_structure,
    "implication": implications.check_implication,
    "non-implication": implications.check_non_implication,
    "unrealisable": implications.check_unrealisable,
    "realisable": implications.check_realisable,
    "cmit": graphical.check_cmit,
    "chow-liu": graphical.check_chow_liu,
    "walk-summable": graphical.check_walk_summable,
    "ising-regime": graphical.check_ising_regime,
    "local-separation": graphical.check_local_separation,
    "girth": graphical.check_girth,
    "facts": _check_facts,
    "counterexample": _check_counterexample,
    "data": _check_data,
    "refutation": claims.check_refutation,
    "proof": claims.check_proof,
    "every-size": every_size.check_every_size,
}
