"""Where the kernel cannot refuse, Python's audit hook does. It stops accidents and casual attempts, nothing more."""

import os
import sys
from errno import EACCES, EPERM
from os import O_APPEND, O_CREAT, O_RDWR, O_TRUNC, O_WRONLY, fsdecode, strerror
from os.path import exists, realpath
from typing import Any

from .library import Library, within

_WRITING = O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND
_NO_SHELL = 127 << 8
_LISTING = frozenset(("os.listdir", "os.scandir"))
# With the number of paths that its arguments start with.
_CHANGING = {f"os.{name}": 1 for name in ("remove", "mkdir", "rmdir", "chmod", "chown", "utime", "truncate")}
_CHANGING |= {"os.rename": 2, "sqlite3.connect": 1}
_PROCESSES = ("system", "exec", "fork", "forkpty", "posix_spawn", "spawn", "startfile", "kill", "killpg")
_NETWORK = ("bind", "connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
_REFUSED = frozenset(
    (
        *(f"os.{name}" for name in (*_PROCESSES, "link", "symlink")),
        *(f"socket.{name}" for name in _NETWORK),
        *("subprocess.Popen", "webbrowser.open"),
        *("_winapi.CreateProcess", "_winapi.OpenProcess", "winreg.OpenKey", "winreg.CreateKey"),
    )
)
_PAIRING = ("socketpair", "_fallback_socketpair")
_WATCHED = _REFUSED | _LISTING | {"open", *_CHANGING}


def install(library: Library, folder: str) -> None:
    folder = realpath(folder)

    def check(path: Any, writing: bool) -> None:
        if isinstance(path, int) or path == os.devnull:
            return
        real = realpath(fsdecode(path or "."))
        if not within(real, folder) and (writing or (not library.allows(real) and exists(real))):
            raise PermissionError(EACCES, strerror(EACCES), path)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _WATCHED:
            return
        if event in _REFUSED:
            # On Windows, the pair of sockets that asyncio needs is made by way of a connection to itself.
            if event.startswith("socket.") and sys._getframe(1).f_code.co_name in _PAIRING:
                return
            raise PermissionError(EPERM, strerror(EPERM))
        if event == "open":
            check(arguments[0], bool(arguments[2] & _WRITING))
        elif event in _LISTING:
            check(arguments[0], False)
        else:
            for path in arguments[: _CHANGING[event]]:
                check(path, True)

    sys.addaudithook(hook)
    # Under seccomp, too, `os.system('cls')` fails without raising. The grade must not depend on the guard.
    vars(os)["system"] = lambda command: _NO_SHELL
