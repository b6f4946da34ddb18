"""Copy the sample files that the manual uses into a new folder, `examples`.

exactpma examples
exactpma verify examples/hadamard.py
"""

import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from exactpma.cli.report import Report
from exactpma.runtime.errors import InputError, RunError

SAMPLES = Path(__file__).parents[2] / "examples"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default="examples", help="the folder to make (default: examples)"
    )


def run(args: Namespace) -> Report:
    folder = Path(args.folder)
    samples = sorted(path for path in SAMPLES.iterdir() if path.is_file())
    try:
        folder.mkdir(parents=True)
        for sample in samples:
            shutil.copyfile(sample, folder / sample.name)
    except FileExistsError:
        raise InputError(f"{folder} exists already, and was left as it is; name a new folder") from None
    except OSError as error:
        raise RunError(f"cannot write to {folder}: {error.strerror}; name another folder") from None
    return Report(lambda: [f"Wrote {len(samples)} sample files to {folder}."], dict)
