"""Reads what a student's process sends (runner/wire.py). Whatever it sends, the worst outcome is its own `crash`."""

import re
from typing import Any, TypeVar, cast

import msgspec
from msgspec.structs import replace

from grader.model.base import Data
from grader.model.observation import Observation, Outline, Stop, Use
from grader.runner import wire
from grader.sandbox.backend import Process

T = TypeVar("T")

MAX_REPLY = 32 << 20
_MAX_LAST_WORDS = 1 << 16
_MAX_USES = 1000
# The line at which a process was ended: from its dumped stack, or from a last reply that its own timer sent.
_PLACE = rf'(?:File "{wire.FILENAME}", line |"stop":"time-limit","line":)(\d{{1,7}})\b'.encode()


class Greeting(Data, frozen=True):
    pid: int = 0
    folder: str = ""
    failure: str = ""


class UnitOutline(Data, frozen=True, array_like=True):
    """A `runner.reading.Unit` without its code."""

    first: int
    last: int
    rank: int
    quiet: bool


class Reading(Data, frozen=True):
    outline: Outline
    units: list[UnitOutline]
    skipped: tuple[tuple[int, int], ...] = ()
    failure: str = ""


GREETING = msgspec.json.Decoder(tuple[int, bool, Greeting])
READING = msgspec.json.Decoder(tuple[int, bool, Reading])
FOUND = msgspec.json.Decoder(tuple[int, bool, dict[str, str]])
_OBSERVATION = msgspec.json.Decoder(tuple[int, bool, Observation])


class Ended(Exception):
    """The process gave no reply, and never will."""

    def __init__(self, observation: Observation) -> None:
        self.observation = observation


class Conversation:
    def __init__(self, process: Process, lines: int) -> None:
        """`lines` is the length of the student's file."""
        self.process = process
        self.over = False
        self.size = 0
        """Of the latest reply."""
        self._lines = lines
        self._number = 0
        self._buffer = bytearray()

    def send(self, order: Any) -> None:
        self.process.send(wire.framed(order))

    def observation(self, seconds: float) -> Observation:
        """What the next step did, also where it cost the process its life."""
        before = self.process.spent()
        try:
            sound = _sound(self.reply(_OBSERVATION, seconds), self._lines)
        except Ended as end:
            sound = end.observation
        if sound is None:
            self.over, sound = True, _CRASH
        # The process does not count its sleep, and may lie about the rest.
        measured = self.process.spent() - before
        return replace(sound, seconds=measured) if measured > sound.seconds else sound

    def reply(self, decoder: "msgspec.json.Decoder[tuple[int, bool, T]]", seconds: float) -> T:
        # If the reply is already in the buffer, there is nothing to time.
        if b"\n" not in self._buffer:
            self.process.expect(seconds)
        self.over, self.size = True, 0
        line = self._line()
        try:
            number, last, body = decoder.decode(line)
        except (ValueError, RecursionError, msgspec.DecodeError):
            raise Ended(Observation(stop="crash")) from None
        if number != self._number:
            raise Ended(Observation(stop="crash"))
        self._number += 1
        self.over = last
        self.size = len(line)
        return body

    def _line(self) -> bytearray:
        buffer, searched = self._buffer, 0
        while (end := buffer.find(b"\n", searched)) < 0:
            searched = len(buffer)
            if searched > MAX_REPLY:
                raise Ended(Observation(stop="crash"))
            if not (more := self.process.receive()):
                raise Ended(self._death())
            buffer += more
        if self.process.stopped or buffer.startswith((b"Stack (", b"Fatal Python error", b"Timeout (", b"<")):
            while len(buffer) < _MAX_LAST_WORDS and (more := self.process.receive()):
                buffer += more
            raise Ended(self._death() if len(buffer) < _MAX_LAST_WORDS or self.process.stopped else _CRASH)
        line = buffer[:end]
        del buffer[: end + 1]
        return line

    def _death(self) -> Observation:
        ending = self.process.ending()
        if self._buffer.startswith(b"Timeout ("):
            ending = "time-limit"
        if isinstance(ending, int):
            return Observation(stop="memory-limit") if ending == wire.OUT_OF_MEMORY else _CRASH
        place = re.search(_PLACE, self._buffer[:_MAX_LAST_WORDS])
        line = int(place[1]) if place else 0
        return Observation(stop=cast(Stop, ending), line=line if 0 < line <= self._lines else None)


_CRASH = Observation(stop="crash")


def _sound(seen: Observation, lines: int) -> Observation | None:
    """The observation, fit for code that trusts its shape. None for one that the runner cannot have written."""
    if not _is_possible(seen) or (seen.uses and not _are_possible(seen.uses, lines)):
        return None
    if seen.prompts:
        prompts = [(min(max(position, 0), len(seen.output)), text) for position, text in seen.prompts]
        seen = replace(seen, prompts=tuple(sorted(prompts, key=lambda prompt: prompt[0])))
    # A student can compile code of their own under the name of their file.
    if seen.line is not None and not 0 < seen.line <= lines:
        seen = replace(seen, line=None)
    if raised := seen.raised:
        if len(raised.frames) > wire.MAX_FRAMES or len(raised.message) > 6 * wire.MAX_MESSAGE:
            return None
        frames = tuple(frame for frame in raised.frames if 0 < frame.line <= lines)
        if len(frames) < len(raised.frames):
            seen = replace(seen, raised=replace(raised, frames=frames))
    return seen


def _is_possible(seen: Observation) -> bool:
    if (seen.value is None) == (seen.raised is None and seen.stop is None):
        return False
    if seen.changes or seen.returned_argument is not None:
        arguments = seen.returned_argument, *(change.argument for change in seen.changes)
        if any(isinstance(argument, int) and not 0 <= argument < 1 << 20 for argument in arguments):
            return False
    return 0 <= (seen.exit_code or 0) < 256 and 0 <= seen.seconds < 1e6


def _are_possible(uses: tuple[Use, ...], lines: int) -> bool:
    placed = all(use.line is None or 0 < use.line <= lines for use in uses)
    return placed and len(uses) <= _MAX_USES and all(len(use.function) <= wire.MAX_MESSAGE for use in uses)
