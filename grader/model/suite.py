"""An exercise with its generated inputs and expected results filled in: plain data, without the reference."""

import functools
import hashlib
from typing import Literal

import msgspec
from msgspec.structs import replace

from grader.model.base import Data, Text
from grader.model.observation import Change, Printed
from grader.model.trial import Limits, Trial
from grader.model.values import Value

CaseKind = Literal["shown", "generated", "hidden"]
PartKind = Literal["function", "class", "program"]


class Comparison(Data, frozen=True):
    """The `compare` key; docs/exercise-format.md says what each field does."""

    tolerance: float | None = None
    decimals: int | None = None
    order: Literal["same", "any"] = "same"
    types: Literal["strict", "sequences", "loose"] = "strict"
    whitespace: Literal["exact", "inner", "trailing", "collapse", "ignore"] = "trailing"
    capitals: Literal["compare", "ignore"] = "compare"
    prompts: Literal["ignore", "compare"] = "ignore"
    messages: Literal["compare", "ignore"] = "compare"
    to_scale: bool = False
    """No key: the tiny floats of this case are real results, and no rounding noise."""
    unrounded: bool = False
    """No key: the reference rounds nothing, so a printed float that is short is so by chance."""


class Check(Data, frozen=True):
    """A teacher's function that judges in place of the comparison."""

    file: str
    """A key of `Suite.checkers`."""
    function: str
    data: str = "None"
    """A Python literal for the function to use."""


class ExpectedError(Data, frozen=True):
    type: str
    message: str | None = None
    accidents: tuple[str, ...] | None = None
    """Where it has to be raised on purpose: the types that pass without that, since the reference runs into them."""


class Expected(Data, frozen=True):
    """What one step must do. None means that it is not looked at."""

    value: Value | None = None
    output: str | None = None
    errors: str | None = None
    session: str | None = None
    """All that a Python session shows, printed text and result together, where the two cannot be told apart."""
    raises: ExpectedError | None = None
    exit_code: int | None = None
    changes: tuple[Change, ...] = ()
    files: dict[str, str] = {}
    check: Check | None = None
    """Judges result, output and files in place of the comparison."""
    prints: tuple[Printed, ...] | None = None
    """For a step such as `print(f(x))`: `output` in pieces, of which the arguments are compared as values."""
    whole_output: bool = False
    """With `prints`: what the called code prints is in `output` too, and counts."""
    lines: tuple[Value | None, ...] | None = None
    """For such a step without a reference: the value that each line of `output` reads as."""
    binary: dict[str, bytes] = {}
    """The files that are no text. `files` has a description of each."""


class Case(Data, frozen=True):
    kind: CaseKind
    trial: Trial
    expected: tuple[Expected, ...]
    """One for each step."""
    hint: Text = {}
    comparison: Comparison | None = None
    """Replaces the part's."""
    alternatives: tuple["Case", ...] = ()
    """Passing one of these is as good."""
    line: int | None = None
    """In exercise.yaml."""
    points: float | None = None
    """Its own, out of the part's."""
    repeats: tuple["Case", ...] = ()
    """The same case after other steps, which must make no difference. Passing it means passing these too."""


class WrongAnswer(Data, frozen=True):
    """How one case fails."""

    way: str
    """The channel that differs; or `raises`, a stop, `endless` for any limit, or `skipped`."""
    step: int = 0
    value: Value | None = None
    text: str | None = None
    """What was printed or written, or the type of the exception."""


Answers = tuple[WrongAnswer | None, ...]
"""One for each case of a part that is not hidden; None where it passes."""


class KnownMistake(Data, frozen=True):
    """A teacher's wrong solution, without its code."""

    message: Text
    summary: Text
    """For the class overview. Empty where the message serves."""
    answers: Answers


class Part(Data, frozen=True):
    """A function, a class or the program: what earns points."""

    name: str
    kind: PartKind
    cases: tuple[Case, ...]
    """Shown, then generated (smallest first), then hidden."""
    points: float = 1.0
    scoring: Literal["share", "all"] = "share"
    arguments: Literal["unchanged", "compare"] | None = None
    comparison: Comparison = Comparison()
    seconds: float = 1.0
    forbid: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    """The names that a starter file gives them."""
    file: str | None = None
    """The file of a submission with several in which it has to be."""
    mistakes: tuple[KnownMistake, ...] = ()


class Suite(Data, frozen=True, dict=True):
    name: str
    title: Text
    parts: tuple[Part, ...]
    names: dict[str, tuple[str, ...]] = {}
    """As `Program.names`."""
    statement: Text = {}
    """Markdown."""
    starter: str | None = None
    """The teacher's own starter file."""
    setup: str = ""
    files: dict[str, bytes] = {}
    checkers: dict[str, str] = {}
    """Source by file name."""
    limits: Limits = Limits()
    total_seconds: float = 120.0
    """What all cases of one submission may take together."""
    hints: bool = True
    fresh: bool = False
    """Each case is entitled to a freshly loaded file, as a program always is."""
    libraries: tuple[str, ...] = ()
    """What the Python that runs the student's code must be able to import."""

    @property
    def max_score(self) -> float:
        return round(sum(part.points for part in self.parts), 2)

    def names_of(self, part: str) -> tuple[str, ...]:
        """Its own, and then its aliases."""
        return (part, *self.names.get(part, ()))

    @functools.cached_property
    def digest(self) -> str:
        """Changes when a result could. The title, statement, starter file and layout of the YAML do not count."""
        parts = tuple(replace(part, cases=tuple(map(_without_line, part.cases))) for part in self.parts)
        graded = replace(self, title={}, statement={}, starter=None, parts=parts)
        return hashlib.blake2b(msgspec.msgpack.encode(graded, order="sorted"), digest_size=16).hexdigest()


def _without_line(case: Case) -> Case:
    return replace(case, line=None, alternatives=tuple(map(_without_line, case.alternatives)))
