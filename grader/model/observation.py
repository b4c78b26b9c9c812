"""What comes out of the sandbox. But for the Outline, all of it is the word of a student's process: untrusted."""

from typing import Literal

from grader.model.base import Data
from grader.model.values import Value

Isolation = Literal["full", "limited"]

Stop = Literal["time-limit", "memory-limit", "output-limit", "exit", "blocked", "input", "crash"]
"""Why code did not return, where no ordinary exception left it.

`blocked`: an uncaught error from something that the sandbox refuses. `input`: it read input where none is offered.
`crash`: the process died or broke the protocol.
"""


class SyntaxFault(Data, frozen=True):
    """A stretch of the file that Python cannot read, and that was left out."""

    line: int
    column: int | None
    kind: str
    """SyntaxError, IndentationError or TabError; `TooComplex` where the parser gave up."""
    message: str
    first: int
    last: int
    name: str | None = None
    """The function or class that the stretch would have defined."""
    python: str = ""
    """The version that could not read it, such as `3.11`."""


class Use(Data, frozen=True):
    """A place where the code does what an entry of `forbid` or `require` names."""

    rule: str
    line: int | None
    """None in another file than the main one."""
    function: str
    """Empty at the top level."""
    certain: bool
    """False where the source only mentions something required, which may never run."""


class Outline(Data, frozen=True):
    """What the sandbox's Python reads in the file. Sent before any of the file has run, so it can be trusted."""

    faults: tuple[SyntaxFault, ...] = ()
    definitions: dict[str, int] = {}
    """The line of each intact top-level function and class."""
    uses: tuple[Use, ...] = ()
    """With `Program.rules`: what the source shows."""
    boundaries: tuple[str, ...] = ()
    """The values of `Program.boundary`, besides its default, with which other statements would be loaded."""


class Frame(Data, frozen=True):
    """A place in the student's file."""

    line: int
    function: str


class Raised(Data, frozen=True):
    type: str
    message: str
    bases: tuple[str, ...] = ()
    frames: tuple[Frame, ...] = ()
    """Only the student's own, outermost first. Of a deep stack, both ends."""
    helper: tuple[str, int] | None = None
    """The module and the line, where it arose in a helper module rather than in the file itself."""
    deliberate: bool = False
    """A `raise` or an `assert` of the student's or the exercise's made it."""


class Printed(Data, frozen=True):
    """A piece of what a step's own `print` wrote: an argument, a separator or a line end."""

    text: str
    value: Value | None = None
    """Of an argument."""


class Change(Data, frozen=True):
    """An argument that a call changed."""

    argument: int | str
    """Its position or keyword."""
    before: Value
    after: Value


class Observation(Data, frozen=True):
    """What one step did."""

    value: Value | None = None
    """None where the step did not return. A statement, and a program that ends, give the Value of None."""
    output: str = ""
    errors: str = ""
    prompts: tuple[tuple[int, str], ...] = ()
    """What `input()` was asked to show, with its position in `output`."""
    prints: tuple[Printed, ...] = ()
    """The part of `output` that the step itself printed, and not the code that it called."""
    raised: Raised | None = None
    """Also given with a stop, where an exception caused it."""
    stop: Stop | None = None
    line: int | None = None
    """The student's innermost line at the exception or stop."""
    exit_code: int | None = None
    """For a program, where `exit()` is a normal end; and with the stop `exit`."""
    changes: tuple[Change, ...] = ()
    returned_argument: int | str | None = None
    """The mutable argument that is also the result."""
    files: dict[str, str | None] = {}
    """On the last step: the text of each collected file; None where there is no such file."""
    binary: dict[str, bytes] = {}
    """The content of the collected files that are no UTF-8 text."""
    seconds: float = 0.0
    """The time that it computed or slept, to a few hundredths. Waiting for a busy or suspended machine is not in it."""
    uses: tuple[Use, ...] = ()
    """With `Program.rules`: what this process has been seen to use so far."""
    counted: int = 0
    """With `Trial.candidate`: how many lines have run since the trial began."""
    covered: tuple[int, ...] = ()
    """With `Candidate.cover`: which ones."""
    held: tuple[tuple[str, str], ...] = ()
    """With it too: each variable with a type that it had, or `empty`. `name[]` stands for its first item."""
    trace: str | None = None
    """With `Trial.trace`: the JSON that `runner.trace` wrote."""


class Incident(Data, frozen=True):
    """A top-level statement that did not reach its end. Loading went on with the next one."""

    first: int
    last: int
    observation: Observation


class Loaded(Data, frozen=True):
    """The state after the file's top level has run."""

    outline: Outline
    incidents: tuple[Incident, ...] = ()
    found: dict[str, str] = {}
    """For each of `Program.names` that exists: the name or alias under which it does."""
    output: str = ""
    """The start of what the top level printed."""
    skipped: tuple[tuple[int, int], ...] = ()
    """The first and last line of each statement outside the main guard that was not run, as no part needs it."""
