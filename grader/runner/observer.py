"""Runs one piece of code under the clock, and tells the grader what it did."""

import builtins
import os
import re
from _thread import _count as thread_count
from collections.abc import Callable
from contextlib import suppress
from mmap import ACCESS_COPY, mmap
from os import _exit
from sys import _getframe, getrecursionlimit, setrecursionlimit
from types import FrameType
from typing import Any, NoReturn

from . import errors
from .endless import LoopProver
from .folder import WorkingFolder
from .pauses import MAX_SKIPPED, Pauses
from .results import Results
from .streams import NoInput, Streams
from .timer import StepTimer
from .wire import FILENAME, HANGS, Channel, Fields, dumps

# Python's own 1,000, and the frames of the runner below the student's.
RECURSION_LIMIT = 1020
_RESERVE = 4 << 20
_HANDLER = re.compile(r"^\s*(try|with|async)\b", re.MULTILINE)


class _Unwind(BaseException):
    """Ends a step that hangs or floods, and leaves the process alive. Its arguments are the stop and the line."""


class Observer:
    def __init__(self, channel: Channel, clock: StepTimer) -> None:
        """Made once, in the fork server. Each process then calls `attach`."""
        self.channel = channel
        self.clock = clock
        self.streams = Streams(self.stop)
        self.folder = WorkingFolder()
        self.results = Results()
        self.pauses = Pauses(lambda: self.is_program or self.streams.has_spoken())
        # How the next step is to be observed.
        self.is_program = False
        self.keep_output = False
        self.notices_time = False
        self.collect: tuple[str, ...] = ()
        self.tracer: Any = None
        self.meter: Any = None
        self.may_unwind = False
        """Whether the file can be loaded again after a hang, which is quicker than a new process."""
        self.has_unwound = False
        self._source = ""
        self._prover = LoopProver(self.stop, clock, self.streams.printed)
        clock.on_tick = self._prover.tick
        self.notes: Fields = {}
        """What a spy saw during the step."""
        self.uses: list[Fields] = []
        """What the watcher of a part's rules has seen so far."""
        # Given up when memory runs out, to have room for saying so.
        self._reserve = mmap(-1, _RESERVE, access=ACCESS_COPY)
        vars(builtins).update(input=self.streams.input, exit=_quit, quit=_quit)
        self.builtins = dict(vars(builtins))
        """As they are before a student's code has run."""

    def attach(self, files: list[int]) -> None:
        """Work in the current folder, with these three empty files as the standard streams."""
        self.streams.attach(files)
        self.folder.attach()
        vars(os)["_exit"] = self._exit_now

    def stop_endless_loops(self, source: str) -> None:
        self._source = source
        self._prover.serve(source)

    def leave_loops_alone(self) -> None:
        """Once other code has taken the place of the source, or the process is ending."""
        self._prover.serve("")

    def stop(self, stop: str = "time-limit") -> NoReturn:
        """From within a step. No `except` can prevent it."""
        if stop in HANGS:
            self.unwind(stop)
        self._abort(stop)

    def unwind(self, stop: str = "time-limit") -> None:
        """From within a step that is past a limit. Returns if any code could catch the exception that ends it."""
        line = errors.line_in(_getframe())
        if not (self.may_unwind and line) or self.streams.refusals or thread_count() > self.clock.threads:
            return
        frame: FrameType | None = _getframe()
        while frame and frame.f_code is not Observer._perform.__code__:
            is_ours = frame.f_globals.get("__package__") == __package__
            # From Python 3.12 on, a comprehension has an entry in that table too, so the source has the last word.
            is_plain = frame.f_code.co_filename == FILENAME and not _HANDLER.search(self._source)
            if not (is_ours or is_plain or getattr(frame.f_code, "co_exceptiontable", None) == b""):
                return
            frame = frame.f_back
        if frame:
            raise _Unwind(stop, line)

    def observe(self, action: Callable[[], object], seconds: float, ends_trial: bool = True) -> bool:
        """Send the observation of `action`. Returns whether the trial can go on."""
        fields: Fields = {}
        self.streams.begin()
        self.results.prints.clear()
        # The tracer ends a step by its count of lines, and has to see an endless countdown go round.
        self.pauses.left = 0 if self.notices_time else float("inf") if self.tracer else MAX_SKIPPED
        self.clock.start(seconds)
        if self.tracer:
            fields["trace"] = self._traced(action, fields)
        elif self.meter:
            self.meter.run(lambda: self._perform(action, fields))
            self.meter.report(fields)
        else:
            self._prover.begin_step()
            self._perform(action, fields)
        self._report(fields, ends_trial, last=fields.get("stop") == "memory-limit")
        return "stop" not in fields

    def unobserved(self, action: Callable[[], object], seconds: float) -> None:
        """Under the clock, but whatever it prints or raises is dropped."""
        self.clock.start(seconds)
        with suppress(BaseException):
            action()
        self.streams.end({}, False)
        self.clock.stop()

    def _traced(self, action: Callable[[], object], fields: Fields) -> str:
        return dumps(self.tracer.traced(lambda: self._perform(action, fields), FILENAME))

    def _perform(self, action: Callable[[], object], fields: Fields) -> None:
        try:
            try:
                result = action()
            finally:
                self.may_unwind = False
                if getrecursionlimit() < RECURSION_LIMIT:
                    setrecursionlimit(RECURSION_LIMIT)
            fields["value"] = self.results.encode(result)
            if self.is_program:
                fields["exit_code"] = 0
        except SystemExit as error:
            self._exited(error.code, errors.line_of(error), fields)
        except _Unwind as unwound:
            fields["stop"], fields["line"] = unwound.args
            self.has_unwound = True
            self.notes.clear()
        except NoInput:
            fields["stop"] = "input"
        except BaseException as error:
            if isinstance(error, MemoryError):
                self._reserve.close()
            if self.tracer and isinstance(error, self.tracer.Enough):
                fields.update(stop="time-limit", line=errors.line_of(error))
            else:
                errors.describe(error, fields)
                if self.is_program and "stop" not in fields:
                    fields["exit_code"] = 1
        if self.streams.refusals:
            fields.update(stop="input", line=self.streams.refused_at)

    def _exited(self, code: object, line: int | None, fields: Fields) -> None:
        if code is None or isinstance(code, int):
            fields["exit_code"] = int.__and__(code or 0, 0xFF)
        else:
            fields["exit_code"] = 1
            self.streams.complain(f"{errors.text_of(code)}\n")
        if self.is_program:
            fields["value"] = "null"
        else:
            fields.update(stop="exit", line=line)

    def _report(self, fields: Fields, ends_trial: bool, last: bool) -> None:
        self._prover.end_step()
        self.streams.end(fields, self.keep_output)
        if "stop" in fields:
            fields.pop("value", None)
            # The grader takes a process that outlives such a stop for one that starts over.
            last = last or (fields["stop"] in HANGS and not (self.has_unwound or self.tracer or self.meter))
        elif self.collect and ends_trial:
            fields.update(self.folder.collect(self.collect))
        if self.results.prints and self.keep_output and "stop" not in fields:
            fields["prints"] = self.results.prints
        if self.notes:
            fields.update(self.notes)
            self.notes.clear()
        if self.uses:
            fields["uses"] = self.uses
        if (seconds := self.clock.stop()) > 0:
            fields["seconds"] = seconds
        self.channel.send(fields, last)
        if last:
            _exit(0)

    def _abort(self, stop: str) -> NoReturn:
        self.leave_loops_alone()
        setrecursionlimit(getrecursionlimit() + 100)
        self._report({"stop": stop, "line": errors.line_in(_getframe())}, True, last=True)
        _exit(0)

    def _exit_now(self, status: int) -> NoReturn:
        self.leave_loops_alone()
        fields: Fields = {}
        self._exited(status, errors.line_in(_getframe()), fields)
        self._report(fields, True, last=True)
        _exit(0)


def _quit(code: object = None) -> NoReturn:
    """Python's own `exit` closes standard input first, which later steps still need."""
    raise SystemExit(code)
