"""What one case that is not hidden did, line by line. A student's process wrote it, so no verdict rests on it."""

from collections.abc import Collection

from msgspec.structs import replace

from grader.model.base import Data
from grader.model.observation import Observation
from grader.model.result import Trace, TraceRow
from grader.model.suite import Case
from grader.model.values import Value

TABLE_ROWS = 25


class Variable(Data, frozen=True):
    text: str
    """As Python writes it, cut off with `…` past 80 characters."""
    type: str
    length: int | None = None
    value: Value | None = None
    """Where it is small and plain."""


class Moment(Data, frozen=True, kw_only=True):
    line: int
    function: str
    """`<module>` for the top level."""
    depth: int
    """1 for the call that the step itself makes."""
    variables: dict[str, Variable]
    """Locals, the globals that the function names, and attributes as `self.name`. No functions or modules."""


class Failure(Moment, frozen=True, kw_only=True):
    """The student's innermost frame when the exception arose. In a comprehension, with its function's variables."""

    type: str
    span: tuple[int, int, int, int] | None = None
    """The failing expression as `ast` places it: lineno, col_offset, end_lineno, end_col_offset. None under 3.10."""


class Return(Moment, frozen=True, kw_only=True):
    value: Variable
    fell_off: bool = False
    """The function ended without a `return`; `line` is the last one that ran."""


class Loop(Data, frozen=True):
    line: int
    rounds: int
    """How often its body started, over all the times that the loop was reached."""


class Endless(Data, frozen=True):
    """The loop that was going round when the recording was ended, as seen over its last turns.

    Only `repeats` shows that it never ends. The rest explains a call that is known to have run out of time or memory.
    """

    line: int
    function: str
    condition: tuple[str, ...] = ()
    """The variables in the condition, or in what the `for` goes over."""
    unchanged: dict[str, str] = {}
    """Those of `condition` that stayed the same, with their value."""
    repeats: bool = False
    """A `while` whose variables all came back to values that they had before."""
    growing: tuple[str, ...] = ()
    """Any variables that only became higher or longer, those of `condition` first."""
    shrinking: tuple[str, ...] = ()


class StepRecording(Data, frozen=True):
    source: str | None
    """As `Step.source`."""
    observation: Observation
    """Where `complete` is False, it tells of the recording's end and not of the step's."""
    complete: bool = True
    """False where the step went on too long to follow (about 20,000 lines), or its process died."""
    lines: dict[int, int] = {}
    """How often each line ran."""
    path: tuple[tuple[int, int], ...] = ()
    """The first 400 lines that ran, in order, each with its call depth."""
    loops: dict[int, Loop] = {}
    """By line; only those that were reached, and whose body has a line of its own."""
    calls: tuple[Moment, ...] = ()
    """The first few calls of the student's functions, with their arguments."""
    returns: tuple[Return, ...] = ()
    """The last few returns; of a long step, only that of the outermost call is sure to be there."""
    failure: Failure | None = None
    """Only for the exception that ended the step."""
    endless: Endless | None = None
    rows: tuple[TraceRow, ...] = ()
    outer_rows: tuple[TraceRow, ...] = ()
    """The rows of the outermost call alone, where it calls other functions."""

    def telling_rows(self, passing: Collection[str]) -> tuple[TraceRow, ...]:
        """Steps over calls of functions that pass, and over others that leave no room, unless it ends inside one."""
        if not self.outer_rows:
            return self.rows
        own = self.outer_rows[0].function
        ended = self.failure or self.endless
        inside = ended.function != own if ended else not self.complete
        recursive = any(call.function == own and call.depth > 1 for call in self.calls)
        if inside or recursive:
            return self.rows
        called = {call.function for call in self.calls if call.depth == 2}
        trusted = called and called <= set(passing)
        crowded = len(self.rows) > TABLE_ROWS and own != "<module>"
        # A function that only hands the work on has nothing to show by itself.
        busy = len({row.line for row in self.outer_rows}) > 3
        return self.outer_rows if trusted or (crowded and busy) else self.rows

    @property
    def returned(self) -> Return | None:
        """How the step's own (last) call returned."""
        return self.returns[-1] if self.returns and self.returns[-1].depth == 1 and not self.failure else None


class Recording(Data, frozen=True):
    case: Case
    steps: tuple[StepRecording, ...]
    """One for each step that was started, so at least one. `Mismatch.step` is an index in it, if it got that far."""

    @property
    def observations(self) -> tuple[Observation, ...]:
        return tuple(step.observation for step in self.steps)

    def table(self, step: int | None = None, passing: Collection[str] = ()) -> Trace:
        """The start and the end of what happened, up to and including this step (default: the last)."""
        steps = self.steps if step is None else self.steps[: step + 1]
        rows = [row for recorded in steps for row in recorded.telling_rows(passing)]
        complete = steps[-1].complete
        if len(rows) > TABLE_ROWS and not complete:
            rows = rows[:TABLE_ROWS]
        elif len(rows) > TABLE_ROWS:
            start, end = TABLE_ROWS * 3 // 5, len(rows) - TABLE_ROWS * 2 // 5
            # Rows from before a gap in the recording are not the end.
            end = max([end, *(index for index, row in enumerate(rows) if row.skipped)])
            skipped = sum(1 + row.skipped for row in rows[start:end]) + rows[end].skipped
            rows = [*rows[:start], replace(rows[end], skipped=skipped), *rows[end + 1 :]]
        return Trace("\n".join(recorded.source for recorded in steps if recorded.source), tuple(rows), complete)
