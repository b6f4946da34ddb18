"""The default `exactpma verify`, as a new process on all cores."""

from collections.abc import Iterator

from benchmarks.harness import Row, duration, in_new_process


def rows() -> Iterator[Row]:
    seconds, _, _ = in_new_process("from exactpma.cli.main import main\nassert main(['verify']) == 0")
    yield Row("the whole catalogue", duration(seconds), "under two minutes", seconds < 120)
