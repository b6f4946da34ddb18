"""The actions that compute probabilities: of one event, or of a whole distribution."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import combinations
from typing import Any

from exactpma import certificates, dpp
from exactpma.cli.commands.dpp import common
from exactpma.cli.options import add_budget, add_outputs, whole_number
from exactpma.cli.report import Report
from exactpma.linalg.kernel import Kernel
from exactpma.minors.table import braced, names_of
from exactpma.numbers.conversion import sign
from exactpma.runtime.errors import InputError
from exactpma.runtime.wording import count_text

Event = tuple[set[int], set[int]]
"""The items present, and the items absent."""


def configure_probability(parser: ArgumentParser) -> None:
    common.add_items(parser, "--present", "Y holds these items")
    common.add_items(parser, "--absent", "Y holds none of these")
    common.add_items(parser, "--exactly", "Y is this basket; {} is the empty one")
    common.add_items(parser, "--given", "given that Y holds these")
    common.add_items(parser, "--given-absent", "given that Y holds none of these")
    common.add_size(parser)
    common.add_kernel(parser)
    add_outputs(parser, certificate=True)


def probability(args: Namespace) -> Report:
    """The exact probability that the basket Y holds some items and lacks others.

    exactpma dpp probability kernel.csv --present 1,2 --given-absent 3
    exactpma dpp probability kernel.csv --exactly 1,2
    exactpma dpp probability vectors.csv --features --size 3 --present 1
    """
    if bool(args.exactly) == bool(args.present or args.absent):
        raise InputError(
            "say which event: either --exactly A,B or one or both of --present A,B and --absent C"
        )
    kernel, keys = common.load_model_noting_doubt(args, args.kernel)
    present, absent, given, given_absent = (
        common.items_of(texts, kernel)
        for texts in (args.exactly or args.present, args.absent, args.given, args.given_absent)
    )
    if args.exactly:
        absent = set(range(kernel.n)) - present
    value = dpp.probability(kernel, present, absent, given=given, given_absent=given_absent, size=args.size)
    event = _event_text(kernel, (present, absent))
    conditions = [_event_text(kernel, (given, given_absent))] if given or given_absent else []
    if args.size is not None:
        conditions.append(f"Y has {count_text(args.size, 'item')}")
        keys["size"] = str(args.size)
    if conditions:
        event += f" | {', and '.join(conditions)}"
    parts = {"present": present, "absent": absent, "given": given, "given_absent": given_absent}
    keys |= {key: names_of(sorted(part), kernel.names) for key, part in parts.items()}
    events = [(present | given, absent | given_absent), (given, given_absent)]
    return Report(
        lambda: [f"P[{event}] = {common.stated(value)}"],
        lambda: {"probability": value} | keys,
        certificate=lambda: _certificate(common.as_marginal(kernel), events) if args.size is None else None,
    )


def _event_text(kernel: common.Model, event: Event) -> str:
    held, missed = (braced(sorted(part), kernel.names) for part in event)
    if sum(map(len, event)) == kernel.n:
        return f"Y = {held}"
    if not event[1]:
        return f"Y holds {held}"
    return f"Y holds {held} and none of {missed}" if event[0] else f"Y holds none of {missed}"


def _certificate(kernel: Kernel, events: list[Event]) -> dict[str, Any] | None:
    """An event's probability is a point mass of the kernel of the items that it mentions."""
    documents = []
    for present, absent in events:
        if present & absent:
            return None
        if items := sorted(present | absent):
            subset = tuple(map(items.index, sorted(present)))
            documents.append(certificates.point_masses(kernel.submatrix(items), [subset]))
    return certificates.bundle(documents)


def configure_recommend(parser: ArgumentParser) -> None:
    common.add_items(parser, "--basket", "the items chosen so far (default: none)")
    common.add_items(parser, "--absent", "items known to be left out")
    parser.add_argument("--last", action="store_true", help="given that exactly one more item is chosen")
    parser.add_argument("--top", type=whole_number(1), metavar="K", help="only the K likeliest")
    common.add_kernel(parser)
    add_outputs(parser, output="the ranking", latex=True)


def recommend(args: Namespace) -> Report:
    """Rank the next item for a basket by its exact conditional probability.

    exactpma dpp recommend kernel.csv --basket bread,butter --top 5
    """
    kernel, keys = common.load_noting_doubt(args, args.kernel)
    basket, absent = common.items_of(args.basket, kernel), common.items_of(args.absent, kernel)
    ranking = [
        (kernel.names[i], p) for i, p in dpp.recommend(kernel, basket, absent, last=args.last)[: args.top]
    ]
    keys |= {
        "basket": names_of(sorted(basket), kernel.names),
        "absent": names_of(sorted(absent), kernel.names),
    }
    return common.table_report(
        ["item", "probability"],
        lambda: ranking,
        lambda: {"ranking": [{"item": name, "probability": p} for name, p in ranking]} | keys,
    )


def configure_condition(parser: ArgumentParser) -> None:
    common.add_items(parser, "--given", "Y holds these items")
    common.add_items(parser, "--given-absent", "Y holds none of these")
    common.add_kernel(parser)
    common.add_kernel_outputs(parser)


def condition(args: Namespace) -> Report:
    """The kernel of the other items, given that some are present and some absent.

    exactpma dpp condition kernel.csv --given 1 --given-absent 3 -o rest.csv
    """
    kernel, _ = common.load_noting_doubt(args, args.kernel)
    event = common.items_of(args.given, kernel), common.items_of(args.given_absent, kernel)
    rest = dpp.condition(kernel, *event)
    if not rest.n:
        raise InputError("the condition decides every item; leave one out, or use `exactpma dpp probability`")
    remark = (
        f"the kernel of the {rest.n} other items, given {len(event[0])} present and {len(event[1])} absent"
    )
    return common.kernel_report(args, rest, remark)


def configure_masses(parser: ArgumentParser) -> None:
    common.add_kernel(parser)
    add_outputs(parser, output="the table", latex=True)


configure_size = configure_masses


def masses(args: Namespace) -> Report:
    """The probability of each of the 2^N baskets.

    exactpma dpp masses kernel.csv
    """
    kernel, keys = common.load_noting_doubt(args, args.kernel)
    law = dpp.point_masses(kernel, timeout=args.timeout).items()
    return common.table_report(
        ["basket", "probability"],
        lambda: ((braced(subset, kernel.names), mass) for subset, mass in law),
        lambda: (
            {"masses": ({"subset": names_of(J, kernel.names), "probability": mass} for J, mass in law)} | keys
        ),
    )


def size(args: Namespace) -> Report:
    """The law of the number of items in the basket.

    exactpma dpp size kernel.csv
    """
    kernel, keys = common.load_model_noting_doubt(args, args.kernel)
    law = dpp.size_law(kernel)
    rows = [(str(count), chance) for count, chance in enumerate(law)]
    return common.table_report(["size", "probability"], lambda: rows, lambda: {"size_law": law} | keys)


def configure_covariance(parser: ArgumentParser) -> None:
    common.add_kernel(parser)
    add_outputs(parser, output="the table", latex=True, plot="the signed graph")


def covariance(args: Namespace) -> Report:
    """Which pairs of items attract and which repel, strongest first. Independent pairs are left out.

    exactpma dpp covariance kernel.csv
    """
    kernel, keys = common.load_noting_doubt(args, args.kernel)
    matrix = dpp.covariances(kernel)
    tied = sorted(filter(matrix.__getitem__, combinations(range(kernel.n), 2)), key=lambda p: -abs(matrix[p]))
    rows = [
        (*names_of(p, kernel.names), "attract" if sign(matrix[p]) > 0 else "repel", matrix[p]) for p in tied
    ]
    pairs = ({"pair": [a, b], "relation": relation, "covariance": value} for a, b, relation, value in rows)
    report = common.table_report(
        ["item", "other", "relation", "covariance"], lambda: rows, lambda: {"pairs": pairs} | keys
    )
    return replace(report, plot=common.kernel_report(args, kernel, "").plot)


def configure_distance(parser: ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a kernel")
    parser.add_argument("second", metavar="B", help="a kernel on the same items")
    common.add_reading(parser)
    add_budget(parser)
    add_outputs(parser)


def distance(args: Namespace) -> Report:
    """The total variation distance between two small DPPs.

    exactpma dpp distance kernel.csv learnt.csv
    """
    if args.first == args.second == "-":
        raise InputError("standard input holds only one kernel; give the other as a file")
    (first, a), (second, b) = (common.load_noting_doubt(args, path) for path in (args.first, args.second))
    value = dpp.total_variation(first, second, timeout=args.timeout)
    return Report(
        lambda: [f"total variation = {common.stated(value)}"],
        lambda: {
            "total_variation": value,
            "items": first.names,
            "admissible": [a["admissible"], b["admissible"]],
        },
    )
