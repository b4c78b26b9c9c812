"""Chooses a back end and opens sessions on it.

What the fork server's start does not need is imported after it, so that the two go side by side.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from grader.sandbox import launch
from grader.sandbox.backend import Backend

if TYPE_CHECKING:
    from grader.model.observation import Isolation
    from grader.model.trial import Program
    from grader.sandbox.session import Session

FULL = frozenset(("landlock", "seccomp", "limits"))


class Sandbox:
    """Starts its fork server at once, without waiting for it.

    `GRADER_SANDBOX` is a list with commas: `portable` forces that back end, and `no-landlock`, `no-seccomp`,
    `no-tmpfs`, `no-user` and `no-hook` each switch off one guard, as on a system that lacks it. So does `without`.
    """

    def __init__(
        self,
        python: str | None = None,
        *,
        hide: Iterable[os.PathLike[str] | str] = (),
        without: Iterable[str] = (),
        hash_seed: int = 0,
    ) -> None:
        self.python = launch.interpreter(python)
        choices = os.environ.get("GRADER_SANDBOX", "").replace(" ", "").split(",")
        disabled = [*without, *(choice.removeprefix("no-") for choice in choices if choice.startswith("no-"))]
        launcher = launch.Launcher(self.python, disabled, hash_seed)
        self._backend: Backend
        if sys.platform == "linux" and "portable" not in choices:
            from grader.sandbox.forking import Forking

            self._backend = Forking(launcher)
        else:
            from grader.sandbox.portable import Portable

            self._backend = Portable(launcher)
        from grader.model import cache

        self.hide(cache.folder(), os.path.expanduser("~"), *hide)

    @property
    def guards(self) -> frozenset[str]:
        """Those in force, of `landlock`, `seccomp`, `limits`, `tmpfs`, `user` and `hook`."""
        return self._backend.guards()

    @property
    def isolation(self) -> Isolation:
        return "full" if self.guards >= FULL else "limited"

    def hide(self, *paths: os.PathLike[str] | str) -> None:
        """Keep these unreadable even where they lie among the libraries, from the next process on."""
        self._backend.hide([os.path.realpath(path) for path in paths])

    def open(self, program: Program) -> Session:
        from grader.sandbox.session import Session

        return Session(self._backend, program, precompile=self.python == sys.executable)

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
