"""How a claim reaches a worker, and how the worker runs a range of its units.

A claim travels as its file, as the name of a module of the catalogue, or as a pickle. None of these fixes its
values: a file may read the environment, and a pickle names the modules that it needs. So the worker digests
what it has loaded, and refuses to go on unless that is what the caller has.
"""

import gc
import io
import marshal
import pickle
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, update_wrapper
from importlib import import_module
from pathlib import Path
from types import CodeType
from typing import Any

from exactpma.claims.contents import Contents
from exactpma.claims.definition import Claim
from exactpma.claims.identity import worker_identity
from exactpma.claims.judge import Refuted, describe
from exactpma.claims.loading import ClaimFile, claims_in, origins, run_claim_file
from exactpma.claims.stages import Counts, Settings
from exactpma.claims.stages.planning import plan
from exactpma.claims.stages.python import Stage
from exactpma.runtime.budget import Deadline
from exactpma.runtime.errors import InputError
from exactpma.runtime.watching import UNKNOWN, watching
from exactpma.spaces.trial import ClaimError
from exactpma.tracing.exact_python.source import home, is_cached, remember, typed_sources

_STATE_PATIENCE = 20  # a look at large data is not repeated until this many times its cost has passed
_OBJECTS_A_COLLECTION = 50_000


class NotPortable(InputError):
    """A worker cannot be given the same claim."""


@dataclass(frozen=True)
class Task:
    """The units from `start` up to `stop` of one stage. The claim and the stage are given by number."""

    claim: int
    stage: int
    order: str
    start: int
    stop: int
    seconds: float  # the worker hands back what it has done by then
    limit: float | None  # the seconds left to the whole run
    watched: bool  # whether to note the files that the claim reads, for a checkpoint or a cluster


@dataclass(frozen=True)
class FinishedRange:
    """The finished units from `start` up to `stop`. If it is `refuted`, the last holds a counterexample."""

    stage: int
    start: int
    stop: int
    counts: Counts
    refuted: bool = False


@dataclass(frozen=True)
class Reply:
    """What a worker did of a task."""

    finished: FinishedRange
    seconds: float
    error: ClaimError | None = None  # raised by the unit that follows the range
    warnings: tuple[str, ...] = ()
    files: Mapping[str, str] = field(default_factory=dict)  # that the claim read, with their digests


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """A proof keeps millions of small objects, and Python would spend a seventh of the time walking them."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _OBJECTS_A_COLLECTION))  # 0 means never
    try:
        yield
    finally:
        gc.set_threshold(*before)


class StateWatch:
    """Notices a claim that changes a variable outside itself. Its answers may then depend on who ran what."""

    def __init__(self, stage: Stage) -> None:
        self._read = stage.judge.claim.function, stage.part
        self._before = self._digest()
        self._next_look, self._changed = 0.0, False

    def _digest(self) -> str:
        return Contents("change", without_logs=True).digest(self._read)

    def has_changed(self) -> bool:
        if not self._changed and (began := time.monotonic()) >= self._next_look:
            self._changed = self._digest() != self._before
            cost = time.monotonic() - began
            self._next_look = began + _STATE_PATIENCE * cost if cost > 0.005 else 0.0
        return self._changed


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
        reply.finished.counts.changed_state = bool(state and state.has_changed())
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
    return Reply(FinishedRange(task.stage, task.start, unit, counts, refuted), clock() - began, error)


@dataclass(frozen=True)
class PackedClaim:
    """A claim on its way to a worker: its file, the name of its module, or its pickle."""

    name: str
    origin: ClaimFile | str | bytes
    settings: Settings
    identity: Mapping[str, str]
    sources: Mapping[str, str]  # a pickled function has lost its text, from which it is traced

    @classmethod
    def of(cls, claim: Claim, settings: Settings) -> "PackedClaim":
        origin, identity = origins.get(claim) or _pickled(claim), worker_identity(claim, settings)
        for source, content in identity.items():
            if content == UNKNOWN:
                raise NotPortable(f"claim {claim.name} reads {source}, which may differ on a worker")
        return cls(
            claim.name, origin, settings, identity, typed_sources() if isinstance(origin, bytes) else {}
        )

    def unpacked(self, load_file: Callable[[ClaimFile], list[Claim]]) -> Claim:
        """On a worker: the claim, once it is known to be the caller's."""
        try:
            (claim,) = (claim for claim in self._load(load_file) if claim.name == self.name)
        except Exception as error:
            raise NotPortable(f"claim {self.name} does not load on a worker ({describe(error)})") from None
        found = worker_identity(claim, self.settings)
        if any(found[key] != self.identity.get(key) for key in ("space", "code or data") if key in found):
            difference = next(key for key in found if found[key] != self.identity.get(key))
            raise NotPortable(f"claim {self.name} has another {difference} on a worker")
        return claim

    def _load(self, load_file: Callable[[ClaimFile], list[Claim]]) -> list[Claim]:
        if isinstance(self.origin, ClaimFile):
            return load_file(self.origin)
        if isinstance(self.origin, str):
            origins.update(dict.fromkeys(claims := claims_in(import_module(self.origin)), self.origin))
            return claims
        for path, source in self.sources.items():
            remember(path, source)
        return [pickle.loads(self.origin)]


def _pickled(claim: Claim) -> bytes:
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> object:
            """cloudpickle drops the name of a function's file, by which its source is found."""
            if isinstance(value, CodeType):
                return marshal.loads, (marshal.dumps(value),)
            if is_cached(value) and home(value.__wrapped__) == "__main__":  # no worker has it by name
                parameters = value.cache_parameters()
                return _empty_cache, (parameters,), value.__wrapped__, None, None, update_wrapper
            return super().reducer_override(value)

    try:
        Pickler(file := io.BytesIO()).dump(claim)
        return file.getvalue()
    except Exception as error:
        raise NotPortable(f"claim {claim.name} cannot be sent to a worker ({describe(error)})") from error


def _empty_cache(parameters: dict[str, Any]) -> Any:
    """Its function is put in afterwards, since a recursive function refers to its cache."""
    cached: Any = lru_cache(**parameters)(lambda *given, **keywords: cached.__wrapped__(*given, **keywords))
    return cached


class _LoadedRun:
    """What a worker has loaded for one run. The next run loads afresh, since its data may differ."""

    def __init__(self, remote: bool) -> None:
        self._remote = remote
        self._runners: dict[int, Runner] = {}
        self._files: dict[ClaimFile, list[Claim]] = {}
        self._folders: list[tempfile.TemporaryDirectory[str]] = []

    def runner(self, number: int, packed: PackedClaim) -> Runner:
        if number not in self._runners:
            self._runners[number] = Runner(partial(plan, packed.unpacked(self._load_file), packed.settings))
        return self._runners[number]

    def _load_file(self, file: ClaimFile) -> list[Claim]:
        if file not in self._files:
            has_folder = not (self._remote and file.helpers)
            folder = Path(file.path).resolve().parent if has_folder else self._write_helpers(file)
            self._files[file] = run_claim_file(file.path, file.source, folder)
        return self._files[file]

    def _write_helpers(self, file: ClaimFile) -> Path:
        """Put the helpers where they will be imported, ahead of any other copy that this worker can see."""
        self._folders.append(tempfile.TemporaryDirectory(prefix="exactpma-"))
        folder = Path(self._folders[-1].name)
        for name, text in file.helpers:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
            sys.modules.pop(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."), None)
        sys.path.insert(0, str(folder))
        return folder


_loading = threading.Lock()


@lru_cache(maxsize=16)
def _loaded_run(token: str, remote: bool) -> _LoadedRun:
    """Dask may hand each task its own copy of the work, so what is loaded stays with the process."""
    return _LoadedRun(remote)


@dataclass(frozen=True)
class Work:
    """What a worker does with a task. `token` tells this run from others that use the same workers."""

    token: str
    claims: Mapping[int, PackedClaim]
    remote: bool

    def __call__(self, task: Task) -> Reply:
        with _loading:
            runner = _loaded_run(self.token, self.remote).runner(task.claim, self.claims[task.claim])
        if self.remote:  # warnings stay in the log of the Dask worker, whose threads share them
            return runner(task)
        with collecting_rarely(), warnings.catch_warnings(record=True) as caught:
            reply = runner(task)
        return replace(reply, warnings=tuple(dict.fromkeys(str(warning.message) for warning in caught)))
