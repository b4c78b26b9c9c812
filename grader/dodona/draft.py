"""An exercise on its way in: what the readers of Dodona's formats fill, and what is written from."""

from dataclasses import dataclass, field, replace
from typing import Any


class Unsupported(Exception):
    """Something cannot be carried over. The message says what and why, to the teacher."""


@dataclass(frozen=True)
class AdapterCheck:
    """A function of `adapters/dodona_checks.py`, with its `case.data`."""

    function: str
    data: str


@dataclass(frozen=True)
class DodonaStep:
    """The keys of a step in our format. None means that it is not looked at."""

    call: str | None = None
    args: tuple[str, ...] = ()
    returns: str | None = None
    stdout: str | None = None
    stderr: str | None = None
    raises: str | None = None
    exit_code: int | None = None
    check: AdapterCheck | None = None
    otherwise: "DodonaStep | None" = None
    """The same step with other results that Dodona accepts."""

    @property
    def silent(self) -> bool:
        """Nothing shows whether it did its work."""
        return self.returns in (None, "None") and not (self.stdout or self.stderr or self.raises or self.check)


@dataclass(frozen=True)
class DodonaCase:
    steps: tuple[DodonaStep, ...]
    stdin: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    writes: dict[str, str] = field(default_factory=dict)
    compare: dict[str, Any] = field(default_factory=dict)
    hidden: bool = False
    tab: str = field(default="", compare=False)
    alternatives: "tuple[DodonaCase, ...]" = ()
    """Passing one of these is as good."""

    def spelled_out(self) -> "list[DodonaCase]":
        """The case and all that is as good, each on its own."""
        cases = [replace(self, steps=tuple(replace(step, otherwise=None) for step in self.steps), alternatives=())]
        if any(step.otherwise for step in self.steps):
            cases.append(replace(cases[0], steps=tuple(step.otherwise or step for step in self.steps)))
        return cases + [case for alternative in self.alternatives for case in alternative.spelled_out()]


@dataclass
class DodonaExercise:
    cases: list[DodonaCase] = field(default_factory=list)
    aliases: dict[str, list[str]] = field(default_factory=dict)
    """By name, or by `Class.member`."""
    modules: dict[str, str] = field(default_factory=dict)
    """The source of the teacher's checks, by module name."""
    resources: dict[str, bytes] = field(default_factory=dict)
    """The files in evaluation/ that those checks read."""
    files: dict[str, str] = field(default_factory=dict)
    """More files for the working folder, each with its path in the activity."""
    seconds: float = 0.0
    """The longest time limit that the suite itself states."""
    fresh: bool = False
    """The judge loads the file anew for each case."""
    together: bool = False
    """Calls that Dodona runs one after the other stay one case, even where they look independent."""
    losses: list[str] = field(default_factory=list)
    """What was left out or is judged otherwise."""
    remarks: list[str] = field(default_factory=list)
    """Differences that change no verdict."""

    def lose(self, message: str) -> None:
        _add(self.losses, message)

    def remark(self, message: str) -> None:
        _add(self.remarks, message)

    def alias(self, name: str, other: str) -> None:
        _add(self.aliases.setdefault(name, []), other)


def _add(texts: list[str], text: str) -> None:
    if text not in texts:
        texts.append(text)


def as_lines(text: str) -> str:
    """The text with an end to its last line."""
    return text if not text or text.endswith("\n") else text + "\n"
