"""Describes an exception for the grader: what it was, where in the student's file, and whether it is a stop."""

from errno import EACCES, EDQUOT, EFBIG, ENOSPC, EPERM, EROFS, EXDEV
from opcode import opmap
from types import FrameType

from .attributes import is_own_module
from .wire import FILENAME, MAX_FRAMES, MAX_MESSAGE, Fields

_REFUSED = (EACCES, EPERM, EROFS, EXDEV)
_FULL = (ENOSPC, EFBIG, EDQUOT)


def describe(error: BaseException, fields: Fields) -> None:
    """Fill in `raised`, `line` and, where the sandbox caused the error, `stop`."""
    frames, own = _frames(error)
    kind = type(error)
    fields["raised"] = {
        "type": kind.__name__[:200],
        "message": text_of(error),
        "bases": [base.__name__[:200] for base in kind.__mro__[1:-1]],
        "frames": [{"line": line, "function": name[:200]} for line, name in frames],
        "deliberate": _is_deliberate(error),
    }
    if helper := _in_helper(error):
        fields["raised"]["helper"] = helper
    if frames:
        fields["line"] = frames[-1][0]
    elif isinstance(error, SyntaxError) and error.filename == FILENAME:
        fields["line"] = error.lineno
    if isinstance(error, MemoryError):
        fields["stop"] = "memory-limit"
    elif stop := _refusal(error, own):
        fields["stop"] = stop


def _is_deliberate(error: BaseException) -> bool:
    """Whether a `raise` or `assert` in the student's or the exercise's code made it."""
    entry = error.__traceback__
    while entry and entry.tb_next:
        entry = entry.tb_next
    if not entry or not is_own_module(entry.tb_frame.f_globals.get("__name__")):
        return False
    at_raise = entry.tb_frame.f_code.co_code[entry.tb_lasti] == opmap["RAISE_VARARGS"]
    # Python itself fails at a `raise "te klein"`.
    return at_raise and "must derive from BaseException" not in text_of(error)


def line_of(error: BaseException) -> int | None:
    frames, _ = _frames(error)
    return frames[-1][0] if frames else None


def line_in(frame: FrameType | None) -> int | None:
    """The student's innermost line on a running stack."""
    while frame and frame.f_code.co_filename != FILENAME:
        frame = frame.f_back
    return (frame.f_lineno or frame.f_code.co_firstlineno) if frame else None


def _frames(error: BaseException) -> tuple[list[tuple[int, str]], bool]:
    """Both ends of the student's part of the stack, and whether the student's own code is its very end."""
    frames: list[tuple[int, str]] = []
    own = False
    entry = error.__traceback__
    while entry:
        code = entry.tb_frame.f_code
        if own := code.co_filename == FILENAME:
            if len(frames) == MAX_FRAMES:
                del frames[MAX_FRAMES // 2]
            frames.append((entry.tb_lineno or code.co_firstlineno, code.co_name))
        entry = entry.tb_next
    return frames, own


def _in_helper(error: BaseException) -> tuple[str, int] | None:
    """The innermost place in a helper module, unless the student's file runs deeper still."""
    place = None
    entry = error.__traceback__
    while entry:
        name = entry.tb_frame.f_code.co_filename
        if name == FILENAME:
            place = None
        elif name.startswith("<") and name.endswith(".py>"):
            place = name[1:-4][:200], entry.tb_lineno or 1
        entry = entry.tb_next
    return place


def text_of(thing: object) -> str:
    try:
        return str.__getitem__(str(thing), slice(MAX_MESSAGE))
    except BaseException:
        return ""


def _refusal(error: BaseException | None, own: bool) -> str | None:
    """A library wraps the refused call's error in one of its own. An error that the student raises is theirs."""
    for _ in range(1 if own else 10):
        if error is None:
            break
        if isinstance(error, OSError):
            if error.errno in _REFUSED or type(error).__name__ in ("gaierror", "herror"):
                return "blocked"
            if error.errno in _FULL:
                return "output-limit"
        error = error.__cause__ or error.__context__
    return None
