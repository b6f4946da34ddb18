"""Verify a certificate with a checker that relies on no other code of ours, and say what it establishes.

The exit status is 0 if it is valid, 1 if it is rejected, 2 if the file is no certificate or is
past a limit, and 3 if the time runs out.

    exactpma solve minors.txt --certificate solved.json
    exactpma recheck solved.json
"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from dataclasses import asdict

from exactpma.checker import Refused, recheck
from exactpma.checker.limits import DEFAULT_SECONDS, MAX_BYTES
from exactpma.cli.options import add_outputs, add_timeout
from exactpma.cli.report import Report, Status
from exactpma.runtime.errors import InputError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="CERTIFICATE", help="a file, or - for standard input")
    add_timeout(parser, DEFAULT_SECONDS)
    add_outputs(parser)


def run(args: Namespace) -> Report:
    try:
        with nullcontext(sys.stdin.buffer) if args.file == "-" else open(args.file, "rb") as file:
            verdict = recheck(file.read(MAX_BYTES + 1), args.timeout)
    except OSError as error:
        raise InputError(f"cannot read {args.file}: {error.strerror}; check the name") from None
    except Refused as refusal:
        raise InputError(f"{args.file}: {refusal}") from None
    return Report(lambda: str(verdict).splitlines(), lambda: asdict(verdict), Status(verdict.exit_status))
