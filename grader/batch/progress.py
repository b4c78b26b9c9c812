"""The progress bar, for a terminal only."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from grader.model.base import Language
from grader.report.wording import phrase


@contextlib.contextmanager
def bar(language: Language) -> Iterator[Callable[[int, int], None]]:
    """Gives the function to tell how many submissions are done, and how many there are."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda *_: None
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
        task = progress.add_task("", total=None)
        drawn = 0.0

        def show(done: int, total: int) -> None:
            nonlocal drawn
            progress.update(task, completed=done, total=total)
            if time.monotonic() - drawn > 0.1:
                drawn = time.monotonic()
                progress.refresh()

        yield show
