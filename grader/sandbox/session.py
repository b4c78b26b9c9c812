"""One student's file in the sandbox, across as many processes as it takes."""

import functools
import marshal
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import astuple, replace

from grader.model.errors import ExerciseError, GraderError, Problem
from grader.model.observation import Loaded, Observation
from grader.model.trial import Program, Trial
from grader.runner import pauses, steps, wire
from grader.sandbox.backend import Backend, Lost
from grader.sandbox.loading import Loader
from grader.sandbox.replies import Conversation

_ATTEMPTS = 3
_LONGEST_CACHED = 4000
# The grader keeps what comes back, so replies beyond the ordinary size share one allowance.
_ORDINARY_REPLY = 1 << 16
MAX_LARGE_REPLIES = 64 << 20

# A warning would show a piece of a hidden case. A filter for good, since `catch_warnings` is not safe among threads.
warnings.filterwarnings("ignore", module=steps.FILENAME)


class Session:
    def __init__(self, backend: Backend, program: Program, precompile: bool) -> None:
        _check_files(program.files)
        self._backend = backend
        self._program = program
        self._precompile = precompile
        self._loader = Loader(program)
        self._modules = frozenset(["watcher"] if program.rules else [])
        self._loaded: Loaded | None = None
        self._conversation: Conversation | None = None
        self._unanswered = 0
        self._history: list[tuple[Trial, float]] = []
        """What this process has run."""
        self._has_hung = False
        """The process has outlived a hang, and has to load the file again before its next trial."""
        self._large = 0

    @property
    def loaded(self) -> Loaded:
        losses = 0
        while self._loaded is None:
            try:
                self._ready()
            except Lost as loss:
                losses = _count(loss, losses)
        return self._loaded

    def run(self, trials: Sequence[Trial], seconds: float) -> Iterator[tuple[Observation, ...]]:
        """One tuple for each trial, as they arrive. Ends early after a trial that hung or cost the process its life."""
        if self._unanswered:
            self.restart()
        if "trace" not in self._modules and any(trial.trace for trial in trials):
            self._modules |= {"trace"}
        if "meter" not in self._modules and any(trial.candidate for trial in trials):
            self._modules |= {"meter"}
        done = losses = 0
        past = self._history
        while done < len(trials):
            try:
                conversation = self._resumed(past)
                past = self._history
                first = replace(trials[done], fresh=True) if self._has_hung else trials[done]
                rest, self._has_hung = [first, *trials[done + 1 :]], False
                self._send(conversation, rest, seconds)
                for trial in rest:
                    observations = self._receive(conversation, trial, seconds)
                    done += 1
                    if conversation.over:
                        self.restart()
                    elif observations[-1].stop in wire.HANGS and not (trial.trace or trial.candidate):
                        self._unanswered, self._history, self._has_hung = 0, [], True
                    yield observations
                    if self._conversation is not conversation or self._has_hung:
                        return
            except Lost as loss:
                self.restart()
                losses = _count(loss, losses)

    def restart(self) -> None:
        """The next run gets a fresh process."""
        conversation, self._conversation = self._conversation, None
        self._unanswered = 0
        self._history = []
        self._has_hung = False
        if conversation:
            conversation.process.close()

    close = restart

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self.restart()

    def _ready(self) -> Conversation:
        while self._conversation is None:
            conversation = Conversation(self._backend.start(self._modules), self._program.source.count("\n") + 1)
            try:
                if loaded := self._loader.load(conversation):
                    self._loaded = self._loaded or loaded
                    self._conversation = conversation
            finally:
                if self._conversation is None:
                    conversation.process.close()
        return self._conversation

    def _resumed(self, past: list[tuple[Trial, float]]) -> Conversation:
        """A process that has run these trials. A file may keep state, and a lost process must not change its grade."""
        if self._conversation and not self._modules <= self._conversation.process.modules:
            self.restart()
        conversation = self._ready()
        if past is not self._history:
            for trial, seconds in past:
                self._send(conversation, [trial], seconds)
                self._receive(conversation, trial, seconds)
                if conversation.over:
                    raise Lost("a new process did not get as far as the lost one")
        return conversation

    def _send(self, conversation: Conversation, trials: Sequence[Trial], seconds: float) -> None:
        orders = [self._order(trial) for trial in trials]
        self._unanswered = len(trials)
        conversation.send((seconds, orders))

    def _order(self, trial: Trial) -> tuple[Any, ...]:
        """A `wire.TrialOrder`, as the plain tuple that can be marshalled."""
        if trial.files:
            _check_files(self._program.files | trial.files)
        inputs: list[object] = []
        seeds = patches = times = False
        for step in trial.steps:
            source = step.source
            if source is None:
                inputs.append(tuple(step.argv))
            else:
                inputs.append(_compiled(source) if self._precompile and len(source) < _LONGEST_CACHED else source)
                seeds = seeds or "random" in source
                patches = patches or "builtins" in source
                times = times or pauses.notices_time(source)
        order = wire.TrialOrder(
            steps=inputs,
            stdin=trial.stdin,
            files=trial.files,
            collect=trial.collect,
            watch=trial.watch,
            keep_output=trial.keep_output,
            trace=trial.trace,
            fresh=trial.fresh,
            mentions_random=seeds,
            mentions_builtins=patches,
            candidate=astuple(trial.candidate) if trial.candidate else None,
            room=trial.room,
            contents=trial.contents,
            notices_time=times,
        )
        return tuple(order)

    def _receive(self, conversation: Conversation, trial: Trial, seconds: float) -> tuple[Observation, ...]:
        observations: list[Observation] = []
        if trial.fresh and not trial.candidate:
            conversation.observation(max(wire.IMPORT_SECONDS, self._program.limits.seconds))
        for _ in trial.steps:
            seen = Observation(stop="crash") if conversation.over else conversation.observation(seconds)
            if conversation.size > _ORDINARY_REPLY:
                self._large += conversation.size
                if self._large > MAX_LARGE_REPLIES:
                    seen, conversation.over = Observation(stop="output-limit"), True
            if seen.files or (trial.collect and (seen.stop or len(observations) + 1 == len(trial.steps))):
                seen = replace(seen, files={name: seen.files.get(name) for name in trial.collect})
            observations.append(seen)
            if seen.stop:
                break
        self._unanswered -= 1
        self._history.append((trial, seconds))
        return tuple(observations)


def _check_files(files: dict[str, bytes]) -> None:
    """Files that the process could not write would otherwise look like the student's crash."""
    sizes = [len(content) for content in files.values()]
    folders = {name[:index] for name in files for index, character in enumerate(name) if character == "/"}
    if sum(sizes) > wire.MAX_FOLDER // 2 or len(files) + len(folders) > wire.MAX_FILES // 2:
        message = f"a case may have {wire.MAX_FILES // 2} files and folders, of {wire.MAX_FOLDER >> 21} MB in all"
    elif max(sizes, default=0) > wire.MAX_FILE:
        message = f"a file may have {wire.MAX_FILE >> 20} MB"
    elif folders & files.keys() or any(part in ("", "..") for name in files for part in name.split("/")):
        message = "each file needs a path of its own inside the working folder"
    else:
        return
    raise ExerciseError([Problem("exercise.yaml", None, message)])


def _count(loss: Lost, losses: int) -> int:
    if losses + 1 >= _ATTEMPTS:
        raise GraderError(str(loss)) from None
    return losses + 1


@functools.lru_cache(maxsize=8192)
def _compiled(source: str) -> bytes | str:
    """Every student gets the same steps, so they are compiled once. A faulty one is left to fail in the sandbox."""
    try:
        return marshal.dumps(steps.compiled(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
