"""What `implies` and `realise` share."""

from argparse import ArgumentParser
from collections.abc import Callable

from exactpma.cli.options import whole_number
from exactpma.implications.settling import ATTEMPTS
from exactpma.linalg.kernel import Kernel


def add_attempts(parser: ArgumentParser) -> None:
    meaning = f"random starts for each structure (default: {ATTEMPTS})"
    parser.add_argument("--attempts", type=whole_number(1), default=ATTEMPTS, metavar="K", help=meaning)


def saver(covariance: Kernel | None) -> Callable[[str], None] | None:
    if covariance is None:
        return None

    def save(path: str) -> None:
        from exactpma.io import write_matrix

        write_matrix(covariance, path)

    return save
