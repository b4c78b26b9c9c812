"""Where the `grader` command starts.

Importing Click takes longer than grading a file, so a plain call of `check` goes around it. Anything else, and every
mistake in a call, is left to Click.
"""

import gc
import os
import sys
from typing import Any

from grader.cli.checking import check
from grader.cli.exits import INTERRUPTED
from grader.report.formats import FORMATS

_WITH_VALUE = {
    "-e": "exercise", "--exercise": "exercise", "-f": "form", "--format": "form", "-o": "output", "--output": "output",
    "--lang": "language", "--python": "python",
}  # fmt: skip


def plain_check(arguments: list[str]) -> dict[str, Any] | None:
    """The arguments for `check`, where the call leaves no doubt about them."""
    if arguments[:1] != ["check"]:
        return None
    given: dict[str, Any] = {}
    words = iter(arguments[1:])
    for word in words:
        if word == "--no-hints":
            given["no_hints"] = True
        elif word in _WITH_VALUE and (value := next(words, "")) and not value.startswith("-"):
            given[_WITH_VALUE[word]] = value
        elif "file" not in given and (word == "-" or not word.startswith("-")):
            given["file"] = word
        else:
            return None
    valid = given.get("form", "text") in FORMATS and given.get("language", "nl") in ("nl", "en")
    return given if valid and "file" in given else None


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)


def _run() -> None:
    # Imports make many objects and no garbage.
    gc.set_threshold(50_000)
    # On Windows, Click also expands wildcards.
    if sys.platform == "win32" or (given := plain_check(sys.argv[1:])) is None:
        from grader.cli.main import main as click_main

        click_main()
    else:
        # msgspec does not need it, but loads it and all of `inspect` where another library has installed it.
        sys.modules.setdefault("typing_extensions", None)  # type: ignore[arg-type]
        # All is written and closed by now. Taking the interpreter apart would add a tenth to the wait.
        os._exit(check(**given))
