"""How a claim reaches a worker, and how the worker runs a piece of it."""

import io
import marshal
import pickle
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import CodeType

from exactpma.claims.definition import Claim
from exactpma.claims.identity import space_signature
from exactpma.claims.judge import Refuted, describe
from exactpma.claims.ledger import Span
from exactpma.claims.loading import ClaimFile, claims_in, origins, run_claim_file
from exactpma.claims.stages.counts import Counts, Settings
from exactpma.claims.stages.planning import plan
from exactpma.claims.stages.python import Stage
from exactpma.claims.state import StateWatch
from exactpma.runtime.budget import Deadline
from exactpma.runtime.checkpoints import digest
from exactpma.runtime.errors import InputError
from exactpma.runtime.watching import watching
from exactpma.spaces.trial import ClaimError
from exactpma.tracing.exact_python.source import remember, typed_sources


class NotPortable(InputError):
    """A worker cannot be given the same claim."""


@dataclass(frozen=True)
class Task:
    claim: int
    stage: int
    order: str
    start: int
    stop: int
    seconds: float  # the worker hands back what it has done by then
    limit: float | None  # the seconds left to the whole run
    watched: bool  # a checkpoint must know which files the claim reads


@dataclass(frozen=True)
class Reply:
    span: Span
    seconds: float
    error: ClaimError | None = None  # raised by the unit that follows the span
    warnings: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # that the claim read, with their digests


class Runner:
    """Runs the tasks of one claim. A stage is planned when its first task comes."""

    def __init__(self, plan: Callable[[int], Stage]) -> None:
        self._plan, self._planning = plan, threading.Lock()
        self._stages: dict[int, tuple[Stage, StateWatch | None]] = {}

    def __call__(self, task: Task) -> Reply:
        deadline = Deadline(task.limit)
        with self._planning:
            if task.stage not in self._stages:
                stage = self._plan(task.stage)
                self._stages[task.stage] = stage, StateWatch(stage) if stage.engine == "python" else None
        stage, state = self._stages[task.stage]
        if stage.order != task.order:
            raise NotPortable(
                f"claim {stage.judge.claim.name} is traced otherwise on a worker ({stage.reason})"
            )
        with ExitStack() as stack:
            files = stack.enter_context(watching()) if task.watched else {}
            reply = _run_units(stage, task, deadline)
        reply.span.counts.changed_state = bool(state and state.has_changed())
        return replace(reply, files=files)


def _run_units(stage: Stage, task: Task, deadline: Deadline) -> Reply:
    counts, clock = Counts(), time.monotonic
    began, unit, refuted, error = clock(), task.start, False, None
    while unit < task.stop and not refuted:
        before = counts.examined, counts.met, counts.evaluated
        try:
            unit = stage.advance(unit, task.stop, counts, deadline)
        except Refuted:
            unit, refuted = unit + 1, True
        except ClaimError as raised:
            (counts.examined, counts.met, counts.evaluated), error = before, raised
            break
        if clock() - began > task.seconds:
            break
    return Reply(Span(task.stage, task.start, unit, counts, refuted), clock() - began, error)


@dataclass(frozen=True)
class PackedClaim:
    """A claim on its way to a worker: its file, the name of its module, or its pickle."""

    name: str
    origin: ClaimFile | str | bytes
    settings: Settings
    space: str
    sources: Mapping[str, str]  # a pickled function has lost its text, from which it is traced

    @classmethod
    def of(cls, claim: Claim, settings: Settings) -> "PackedClaim":
        origin = origins.get(claim) or _pickled(claim)
        return cls(
            claim.name,
            origin,
            settings,
            digest(space_signature(claim, settings)),
            typed_sources() if isinstance(origin, bytes) else {},
        )

    def opened(self, remote: bool) -> Claim:
        if isinstance(self.origin, bytes):
            for path, source in self.sources.items():
                remember(path, source)
            claims: list[Claim] = [pickle.loads(self.origin)]
        elif isinstance(self.origin, str):
            claims = claims_in(import_module(self.origin))
        else:
            claims = _opened_file(self.origin, remote)
        (found,) = (claim for claim in claims if claim.name == self.name)
        return found


def _pickled(claim: Claim) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: object) -> object:
            """cloudpickle drops the name of a function's file, by which its source is found."""
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            return super().reducer_override(value)

    try:
        Pickler(file := io.BytesIO()).dump(claim)
        return file.getvalue()
    except Exception as error:
        raise NotPortable(f"claim {claim.name} cannot be sent to a worker ({describe(error)})") from error


# Dask may hand each task its own copy of the work, so what a worker has loaded is kept with the process.
_files: dict[ClaimFile, list[Claim]] = {}
_runners: dict[tuple[str, int], Runner] = {}
_unpacked: list[tempfile.TemporaryDirectory[str]] = []
_loading = threading.Lock()


def _opened_file(file: ClaimFile, remote: bool) -> list[Claim]:
    if file not in _files:
        folder = Path(file.path).resolve().parent
        if remote and file.helpers:
            folder = _unpack(file)
        _files[file] = run_claim_file(file.path, file.source, folder)
    return _files[file]


def _unpack(file: ClaimFile) -> Path:
    """Put the helpers where they will be imported, ahead of any other copy that this worker can see."""
    _unpacked.append(tempfile.TemporaryDirectory(prefix="exactpma-"))
    folder = Path(_unpacked[-1].name)
    for name, text in file.helpers:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
        sys.modules.pop(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."), None)
    sys.path.insert(0, str(folder))
    return folder


@dataclass(frozen=True)
class Work:
    """What a worker does with a task."""

    token: str
    claims: tuple[PackedClaim | None, ...]
    remote: bool

    def __call__(self, task: Task) -> Reply:
        with _loading:
            if (self.token, task.claim) not in _runners:
                _runners[self.token, task.claim] = self._runner(task.claim)
        runner = _runners[self.token, task.claim]
        if self.remote:  # warnings stay in the log of the Dask worker, whose threads share them
            return runner(task)
        with warnings.catch_warnings(record=True) as caught:
            reply = runner(task)
        return replace(reply, warnings=tuple(dict.fromkeys(str(warning.message) for warning in caught)))

    def _runner(self, number: int) -> Runner:
        packed = self.claims[number]
        assert packed
        try:
            claim = packed.opened(self.remote)
        except Exception as error:
            raise NotPortable(f"claim {packed.name} does not load on a worker ({describe(error)})") from None
        if digest(space_signature(claim, packed.settings)) != packed.space:
            raise NotPortable(
                f"claim {packed.name} has another space on a worker (are its cases random or in a set, "
                "or has the worker another version of exactpma?)"
            )
        return Runner(partial(plan, claim, packed.settings))
