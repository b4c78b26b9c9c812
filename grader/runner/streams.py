"""The student's standard input and output.

Descriptors 0, 1 and 2 are real files without a name, so `open(0)` and `os.write(1, ...)` work as they do anywhere.
"""

import sys
from collections.abc import Callable
from io import BufferedReader, BufferedWriter, FileIO, TextIOWrapper
from os import SEEK_CUR, SEEK_END, SEEK_SET, dup2, ftruncate, lseek, read, write
from types import TracebackType
from typing import Any, Literal, NoReturn

from .errors import line_in
from .wire import MAX_OUTPUT, OUTPUT_START, Fields

_MAX_PROMPTS = 10_000
# Code that catches NoInput and asks again is ended after so many tries.
_MAX_REFUSALS = 3
_SYS = vars(sys)

Pause = Literal["yes", "if-last", "no"]
"""Whether an `input()` only waits for Enter. With `if-last` it does if the program then ends without a word."""


class NoInput(BaseException):
    """The code reads where nothing is offered. `except Exception` lets this pass."""


class _Input(FileIO):
    before_reading: Callable[[], None]

    def readinto(self, buffer: Any) -> int:
        self.before_reading()
        return FileIO.readinto(self, buffer)

    def readall(self) -> bytes:
        self.before_reading()
        return FileIO.readall(self)


class _Output(FileIO):
    """Sits under a buffer, so that `print` runs at full speed and a flood shows well within the time limit."""

    flooded: Callable[[], None]

    def write(self, data: Any) -> int:
        written = FileIO.write(self, data)
        if self.tell() > MAX_OUTPUT:
            self.flooded()
        return written


class Streams:
    def __init__(self, abort: Callable[[str], NoReturn]) -> None:
        """`abort` ends the process with a stop, which no `except` can prevent."""
        self._files = [0, 1, 2]
        self._abort = abort
        self._stdin_text: str | None = None
        self._stdin = self._reader()
        self._stdout = self._writer(1)
        self._stderr = self._writer(2)
        self._prompts: list[tuple[int, str]] = []
        self._prompted = 0
        self._collecting = False
        self.refusals = 0
        """How often the step has asked for input that is not there."""
        self.refused_at: int | None = None
        self._pause_at: Callable[[int | None, bool], Pause] | None = None
        self._withheld: tuple[EOFError, int] | None = None
        """The error of an `input()` that was taken for the program's last act, and the size of the output then."""
        self.begin()

    def attach(self, files: list[int]) -> None:
        """Use these three empty files."""
        self._files = files

    def _reader(self) -> Any:
        dup2(self._files[0], 0)
        raw = _Input(0, "r", closefd=False)
        raw.before_reading = self._refuse_if_none
        return TextIOWrapper(BufferedReader(raw), "utf-8", "replace")

    def _writer(self, number: int) -> Any:
        dup2(self._files[number], number)
        raw = _Output(number, "w", closefd=False)
        raw.flooded = self._flooded
        return TextIOWrapper(BufferedWriter(raw), "utf-8", "backslashreplace", "\n")

    def _flooded(self) -> None:
        if not self._collecting:
            self._abort("output-limit")

    def _refuse_if_none(self) -> None:
        if self._stdin_text is not None:
            return
        self.refusals += 1
        self.refused_at = line_in(sys._getframe())
        if self.refusals >= _MAX_REFUSALS:
            self._abort("input")
        raise NoInput

    def input(self, prompt: object = "", /) -> str:
        """Stands in for the built-in, to keep prompts apart from output."""
        if (text := f"{prompt!s}") and len(self._prompts) < _MAX_PROMPTS:
            self._prompts.append((self.printed(), text[:MAX_OUTPUT]))
        self._prompted += len(text)
        if self._prompted > MAX_OUTPUT:
            self._abort("output-limit")
        line: str = sys.stdin.readline()
        if line:
            return line.removesuffix("\n")
        pause_at, self._pause_at = self._pause_at, None
        size, caller = self.printed(), sys._getframe(1)
        pause = pause_at(line_in(caller), size > 0) if pause_at else "no"
        error = EOFError("EOF when reading a line")
        if pause == "no":
            raise error
        if pause == "if-last":
            self._withheld = error.with_traceback(TracebackType(None, caller, caller.f_lasti, caller.f_lineno)), size
        if text and self._prompts:
            self._prompts.pop()
        return ""

    def run_program(self, run: Callable[[], None], pause_at: Callable[[int | None, bool], Pause]) -> None:
        """One `input()` that only waits for Enter may find the input at its end."""
        self._pause_at, self._withheld = pause_at, None
        try:
            run()
        except SystemExit as error:
            self._raise_withheld(failed=False)
            if not (self._withheld and error.code == ""):  # As after `exit(input())`.
                raise
        except Exception:
            self._raise_withheld(failed=True)
            raise
        else:
            self._raise_withheld(failed=False)
        finally:
            self._pause_at = None

    def _raise_withheld(self, *, failed: bool) -> None:
        """Where the program went on with the answer, it lacked a line of input after all."""
        if self._withheld:
            error, size = self._withheld
            _flush(self._stdout)
            lseek(self._files[1], size, SEEK_SET)
            if read(self._files[1], MAX_OUTPUT).strip() or failed:
                ftruncate(self._files[1], lseek(self._files[1], size, SEEK_SET))
                raise error from None

    def offer(self, text: str | None) -> None:
        """Set the standard input of the next trial."""
        if text is None and self._stdin_text is None:
            return
        self._stdin_text = text
        _empty(self._files[0])
        if text:
            write(self._files[0], text.encode("utf-8", "replace"))
        dup2(self._files[0], 0)
        try:
            # The same object for every trial: the file may hold on to it. Going to the end drops its buffer.
            self._stdin.seek(0, SEEK_END)
            self._stdin.seek(0)
        except (ValueError, OSError):
            lseek(0, 0, SEEK_SET)
            self._stdin = self._reader()

    def begin(self) -> None:
        """Undo whatever an earlier step did to the streams."""
        stdin, stdout, stderr = self._files
        dup2(stdin, 0)
        dup2(stdout, 1)
        dup2(stderr, 2)
        try:
            broken = self._stdin.closed or self._stdout.closed or self._stderr.closed
        except ValueError:
            broken = True
        if broken:
            self._stdin, self._stdout, self._stderr = self._reader(), self._writer(1), self._writer(2)
        names = _SYS
        names["stdin"] = names["__stdin__"] = self._stdin
        names["stdout"] = names["__stdout__"] = self._stdout
        names["stderr"] = names["__stderr__"] = self._stderr
        self.refusals = 0

    def has_spoken(self) -> bool:
        """Whether the step has printed or asked anything."""
        return bool(self._prompted or self.printed())

    def printed(self) -> int:
        """The bytes of the step's output so far."""
        _flush(self._stdout)
        return lseek(self._files[1], 0, SEEK_CUR)

    def complain(self, text: str) -> None:
        _flush(self._stderr)
        write(self._files[2], text.encode("utf-8", "backslashreplace"))

    def end(self, fields: Fields, keep: bool) -> None:
        """Move what the step printed into its observation."""
        self._collecting = True
        _flush(self._stdout)
        _flush(self._stderr)
        if (own := _SYS.get("stdout")) is not self._stdout:
            # Such as a wrapper with another encoding.
            _flush(own)
        self._collecting = False
        sizes = lseek(self._files[1], 0, SEEK_END), lseek(self._files[2], 0, SEEK_END)
        if sizes == (0, 0) and not self._prompts:
            return
        if max(sizes) > MAX_OUTPUT:
            fields.setdefault("stop", "output-limit")
        limit = MAX_OUTPUT if keep and fields.get("stop") != "output-limit" else OUTPUT_START
        output, errors = (_take(file, min(size, limit)) for file, size in zip(self._files[1:], sizes, strict=True))
        fields["output"] = output.decode("utf-8", "replace")
        fields["errors"] = errors.decode("utf-8", "replace")
        fields["prompts"] = _placed(self._prompts, output, limit)
        self._prompts, self._prompted = [], 0


def _placed(prompts: list[tuple[int, str]], output: bytes, limit: int) -> list[tuple[int, str]]:
    """The prompts at positions in characters instead of bytes."""
    placed = []
    done = characters = 0
    for position, text in prompts:
        if position > len(output) or limit <= 0:
            break
        characters += len(output[done:position].decode("utf-8", "replace"))
        done = position
        placed.append((characters, text[:limit]))
        limit -= len(text)
    return placed


def _flush(stream: Any) -> None:
    try:  # noqa: SIM105 (this runs twice for every step, and `suppress` costs more than the flush)
        stream.flush()
    except Exception:
        pass


def _take(file: int, size: int) -> bytes:
    lseek(file, 0, SEEK_SET)
    content = read(file, size)
    _empty(file)
    return content


def _empty(file: int) -> None:
    ftruncate(file, 0)
    lseek(file, 0, SEEK_SET)
