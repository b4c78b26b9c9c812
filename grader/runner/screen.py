"""Runs many edited versions of a student's file in one process, to find the few that are worth a real run.

The grader sends this file as a program's setup, and calls `screen`. It is a filter and decides nothing, so it may be
rougher than `job`. Lines are counted instead of seconds: the outcome is the same on every run, and a version that
loops for ever costs a fraction of a millisecond.
"""

import builtins
import json
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from io import StringIO
from types import CodeType, FrameType
from typing import Any

from . import errors, names, steps
from .folder import Folder
from .spy import spy_on
from .values import encode
from .wire import FILENAME, Fields

MAX_DEPTH = 150
BYTES_PER_LINE = 64
"""A value that keeps doubling would exhaust the process in a few lines, so its growth counts as lines too."""
MAX_TEXT = 30_000

_GROWING = frozenset((list, tuple, str))
_folder = Folder()
_compiled_step = lru_cache(None)(steps.compiled)


class _Spent(BaseException):
    pass


class _Meter:
    def __init__(self, allowed: int, cover: bool) -> None:
        self.allowed = allowed
        self.count = 0
        self.depth = 0
        self.largest = 0
        self.lines: set[int] | None = set() if cover else None

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != FILENAME:
            return None
        self.depth += 1
        if self.depth > MAX_DEPTH + self.allowed // 50:
            raise _Spent
        return self.step

    def step(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self.depth -= 1
        self.count += 1
        if not self.count & 7:
            self._weigh(frame)
        if self.lines is not None:
            self.lines.add(frame.f_lineno)
        if self.count > self.allowed:
            raise _Spent
        return self.step

    def _weigh(self, frame: FrameType) -> None:
        for value in frame.f_locals.values():
            kind = type(value)
            # To multiply long numbers costs much more than to hold them.
            size = 8 * value.bit_length() if kind is int else value.__sizeof__() if kind in _GROWING else 0
            if size > self.largest:
                self.count += (size - self.largest) // BYTES_PER_LINE
                self.largest = size


@lru_cache(256)
def _compiled(source: str, filename: str = FILENAME) -> CodeType | None:
    try:
        # A bare `except` would swallow the end of the count.
        return compile(source.replace("except:", "except Exception:"), filename, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return None


def screen(order: str) -> str:
    """For each version and each trial that it got to: its observations as JSON, its count, and the lines run."""
    job = json.loads(order)
    streams = sys.stdin, sys.stdout, sys.stderr
    answers = []
    if any(trial["files"] or trial["collect"] for trial in job["trials"]):
        _folder.attach()
    vars(time)["sleep"] = lambda seconds: None
    try:
        for source in job["sources"]:
            answers.append(_version(job, code) if (code := _compiled(source)) else [])
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
    return json.dumps(answers)


def _version(job: Fields, code: CodeType) -> list[object]:
    answers: list[object] = []
    endless = 0
    for trial in job["trials"]:
        meter = _Meter(trial["lines"], job["cover"])
        observations = _Run(job, code, trial, meter).observations()
        text = json.dumps(observations)
        answers.append([text if len(text) <= MAX_TEXT else "[]", meter.count, sorted(meter.lines or ())])
        endless += observations[-1].get("stop") == "time-limit"
        if endless == job["patience"]:
            break
    return answers


class _Run:
    """One trial of one version, in a namespace of its own."""

    def __init__(self, job: Fields, code: CodeType, trial: Fields, meter: _Meter) -> None:
        self.job = job
        self.code = code
        self.trial = trial
        self.meter = meter
        self.scope: dict[str, Any] | None = None
        self.notes: Fields = {}
        self.output = StringIO()
        self.prompts: list[tuple[int, str]] = []

    def observations(self) -> list[Fields]:
        trial = self.trial
        if trial["files"] or trial["collect"]:
            _folder.fill({name: bytes.fromhex(content) for name, content in trial["files"].items()})
        if random := sys.modules.get("random") if self.job["seeds"] else None:
            random.seed(0)
        sys.stdin = StringIO(trial["stdin"] or "")
        seen = []
        for step in trial["steps"]:
            seen.append(self._observe(self._evaluate if isinstance(step, str) else self._run_program, step))
            if "stop" in seen[-1]:
                return seen
        if trial["collect"]:
            seen[-1].update(_folder.collect(trial["collect"]))
        return seen

    def _observe(self, action: Callable[[Any], object], step: object) -> Fields:
        fields: Fields = {}
        sys.stdout = self.output = StringIO()
        sys.stderr = complaints = StringIO()
        self.prompts = []
        try:
            sys.settrace(self.meter.enter)
            try:
                result = action(step)
            finally:
                sys.settrace(None)
            fields["value"] = encode(result)
        except (_Spent, MemoryError):
            return {"stop": "time-limit"}
        except SystemExit as end:
            fields["exit_code"] = end.code if isinstance(end.code, int) else int(end.code is not None)
            fields.update({"stop": "exit"} if isinstance(step, str) else {"value": "null"})
        except BaseException as error:
            errors.describe(error, fields)
            fields["raised"]["frames"] = []
        if self.trial["keep_output"] and not self.output.closed:
            fields.update(output=self.output.getvalue(), errors=complaints.getvalue(), prompts=self.prompts)
        fields.update(self.notes)
        self.notes.clear()
        return fields

    def _input(self, prompt: object = "") -> str:
        self.prompts.append((self.output.tell(), str(prompt)))
        if not (line := sys.stdin.readline()):
            raise EOFError("EOF when reading a line")
        return str(line).removesuffix("\n")

    def _load(self, name: str) -> dict[str, Any]:
        namespace = {"__name__": name, "__builtins__": builtins, "input": self._input}
        exec(_compiled(self.job["setup"], "<setup>") or "", namespace)
        exec(self.code, namespace)
        return namespace

    def _run_program(self, argv: list[str]) -> None:
        sys.argv = [FILENAME, *argv]
        self.scope = self._load("__main__")

    def _evaluate(self, step: str) -> object:
        if self.scope is None:
            namespace = self._load("student")
            self.output.seek(0)
            self.output.truncate()
            found = names.find(self.job["names"], namespace)
            self.scope = namespace | {name: namespace[alias] for name, alias in found.items() if alias in namespace}
            watch = self.trial["watch"]
            if watch in self.scope and not isinstance(self.scope[watch], type):
                self.scope[watch] = spy_on(self.scope[watch], self.notes)
        for code in _compiled_step(step):
            value = eval(code, self.scope)
        return value
