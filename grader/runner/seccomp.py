"""The seccomp filter: a list of what is allowed. All else gets an error, which Python raises like any other."""

import os
import sys
from errno import ENOSYS, ENOTSUP, ENOTTY, EPERM
from struct import pack

from .syscalls import ALLOWED, OTHERS

# Its column in the tables, and the kernel's name for it.
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_OWN_PID = 0x7A7A7A7A
_NEWEST_KNOWN = 440

_CLONE_THREAD, _CLONE_NAMESPACES = 0x10000, 0x7E020000
_MAP_SHARED_ANONYMOUS, _MAP_GROWSDOWN = 0x21, 0x100
_RLIMIT_DATA, _RLIMIT_AS = 2, 9
_TCGETS, _TIOCGWINSZ, _FIONBIO, _FIONCLEX, _FIOCLEX = 0x5401, 0x5413, 0x5421, 0x5450, 0x5451
_PLAIN_FCNTL = (0, 1, 2, 3, 4, 5, 1030)
# SQLite wants its locks. They seem to succeed, since a real one on a library's file could hold up others.
_LOCKING_FCNTL = (6, 7)
# SIGKILL, SIGTERM and the four that suspend: only then does such an end prove an act from outside.
_NOT_TO_ITSELF = (9, 15, 19, 20, 21, 22)

Code = list[bytes]


def _instruction(operation: int, constant: int, if_true: int = 0, if_false: int = 0) -> Code:
    return [pack("HBBI", operation, if_true, if_false, constant)]


def _fail(number: int) -> Code:
    return _instruction(_RETURN, 0x50000 | number)


_ALLOW = _instruction(_RETURN, 0x7FFF0000)
_DENY = _fail(EPERM)


def _if(argument: int, values: tuple[int, ...], then: Code, mask: int = 0, high: bool = False) -> Code:
    """`then`, where the low or high half of that argument is one of the values."""
    code = _instruction(_LOAD, 16 + 8 * argument + 4 * high) + (_instruction(_AND, mask) if mask else [])
    for index, value in enumerate(values):
        left = len(values) - 1 - index
        code += _instruction(_IF_EQUAL, value, left, 0 if left else len(then))
    return code + then


def _rules() -> dict[str, Code]:
    def opening(flags: int) -> Code:
        # Before its third version, Landlock lets a file that is opened for reading be truncated.
        return _if(flags, (os.O_TRUNC, os.O_TRUNC | 3), _DENY, mask=os.O_TRUNC | 3) + _ALLOW

    def signalling(number: int) -> Code:
        return _if(number, _NOT_TO_ITSELF, _DENY) + _if(0, (_OWN_PID,), _ALLOW) + _DENY

    # The child still has to lower these two, and can never raise them. Any other limit it may only read.
    own_limit = _if(1, (_RLIMIT_DATA, _RLIMIT_AS), _ALLOW) + _if(2, (0,), _if(2, (0,), _ALLOW, high=True))
    # Such memory escapes the limit.
    uncounted = _if(3, (_MAP_SHARED_ANONYMOUS,), _DENY, _MAP_SHARED_ANONYMOUS)
    uncounted += _if(3, (_MAP_GROWSDOWN,), _DENY, _MAP_GROWSDOWN)
    return {
        "open": opening(1),
        "openat": opening(2),
        "mmap": uncounted + _ALLOW,
        "clone": _if(0, (_CLONE_THREAD,), _ALLOW, mask=_CLONE_THREAD | _CLONE_NAMESPACES) + _DENY,
        # Its flags lie in memory, where a filter cannot look. This answer makes the C library use `clone`.
        "clone3": _fail(ENOSYS),
        "kill": signalling(1),
        "tgkill": signalling(2),
        "fcntl": _if(1, _PLAIN_FCNTL, _ALLOW) + _if(1, _LOCKING_FCNTL, _fail(0)) + _DENY,
        "ioctl": _if(1, (_TCGETS, _TIOCGWINSZ, _FIONBIO, _FIONCLEX, _FIOCLEX), _ALLOW) + _fail(ENOTTY),
        "prlimit64": _if(0, (0,), own_limit) + _DENY,
        # A pair of Unix streams. A datagram socket could be aimed elsewhere.
        "socketpair": _if(0, (1,), _if(1, (1,), _ALLOW, mask=0xF)) + _DENY,
        "fsync": _fail(0),
        "fdatasync": _fail(0),
        "listxattr": _fail(ENOTSUP),
    }


def build() -> bytes | None:
    """The filter, still without a process id. None on a kind of machine that the tables do not cover."""
    if os.uname().machine not in _MACHINES or sys.maxsize < 1 << 32:
        return None
    column, architecture = _MACHINES[os.uname().machine]
    numbers = {name: pair[column] for name, pair in (ALLOWED | OTHERS).items()}
    answers = {numbers[name]: code for name, code in (dict.fromkeys(ALLOWED, _ALLOW) | _rules()).items()}
    # Calls newer than the tables, and those of x32, look absent, so that the C library falls back on an older one.
    by_number = [*(answers.get(number, _DENY) for number in range(_NEWEST_KNOWN)), _fail(ENOSYS)]
    stretches = [(number, code) for number, code in enumerate(by_number) if not number or code != by_number[number - 1]]
    foreign = _instruction(_LOAD, 4) + _instruction(_IF_EQUAL, architecture, 1, 0) + _fail(ENOSYS)
    return b"".join(foreign + _instruction(_LOAD, 0) + _search(stretches))


def _search(stretches: list[tuple[int, Code]]) -> Code:
    """A binary search. The kernel tries the filter on every call number when it installs it, once for each child."""
    if len(stretches) == 1:
        return stretches[0][1]
    middle = len(stretches) // 2
    lower = _search(stretches[:middle])
    return _instruction(_IF_AT_LEAST, stretches[middle][0], len(lower), 0) + lower + _search(stretches[middle:])


def for_process(program: bytes, pid: int) -> bytes:
    return program.replace(_instruction(_IF_EQUAL, _OWN_PID, 0, 1)[0], _instruction(_IF_EQUAL, pid, 0, 1)[0])
