"""The progress bar, for a terminal only."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from grader.model.base import Language
from grader.report.wording import phrase


@contextlib.contextmanager
def bar(total: int, language: Language) -> Iterator[Callable[[], None]]:
    """Gives the function to call for each submission that is done."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (phrase("batch.grading", language).bare(), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # Without a thread that redraws, because workers are forked while it is on screen.
    with Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as progress:
        task = progress.add_task("", total=total)
        drawn = 0.0

        def advance() -> None:
            nonlocal drawn
            progress.advance(task)
            if time.monotonic() - drawn > 0.1:
                drawn = time.monotonic()
                progress.refresh()

        yield advance
