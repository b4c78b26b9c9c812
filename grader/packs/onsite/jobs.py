"""Where each platform puts the suite and the student's work, and how much time it gives."""

import contextlib
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

SUITE = "suite.zip"
# On CodeRunner it shares a folder with a student's attachments, one of which could be called suite.zip.
CODERUNNER_SUITE = "grader-suite.bin"


class PlatformJob(NamedTuple):
    format: str
    suite: str
    work: str
    """The student's folder, or their one file."""
    language: str
    seconds: float
    only: list[str] | None = None
    """The student's files, where the folder holds others too."""
    name: str | None = None
    """What to call the one file, where the platform has given it a name of its own."""
    maximum: float | None = None
    private: tuple[str, ...] = ()
    """Folders that other users have no business in."""
    results: str | None = None
    """The file to write; else standard output."""
    logs: bool = False
    """Standard error can reach staff. Elsewhere it would spoil the result."""


def gradescope(settings: dict[str, Any], root: str) -> PlatformJob:
    source, results = os.path.join(root, "source"), os.path.join(root, "results")
    return PlatformJob(
        "gradescope",
        os.path.join(source, SUITE),
        os.path.join(root, "submission"),
        settings["language"],
        settings["seconds"],
        private=(source, results),
        results=os.path.join(results, "results.json"),
        logs=True,
    )


def vpl(settings: dict[str, Any], kept: str) -> PlatformJob:
    variables = _exports(os.path.join(kept, "variables")) | {name: value for name, value in os.environ.items() if value}
    handed_in = [value for name, value in variables.items() if re.fullmatch(r"VPL_SUBFILE\d+", name)]
    return PlatformJob(
        "vpl",
        os.path.join(kept, SUITE),
        os.getcwd(),
        settings["language"],
        _positive(variables.get("VPL_MAXTIME")) or settings["seconds"],
        only=_students(handed_in or os.listdir()),
        maximum=_positive(variables.get("VPL_GRADEMAX")),
        private=(kept,),
    )


def coderunner(settings: dict[str, Any], *files: str) -> PlatformJob:
    suite = os.path.abspath(CODERUNNER_SUITE)
    return PlatformJob(
        "coderunner", suite, os.getcwd(), settings["language"], settings["seconds"], only=_students(files)
    )


def dodona(settings: dict[str, Any]) -> PlatformJob:
    given = json.load(sys.stdin.buffer)
    language = given.get("natural_language")
    return PlatformJob(
        "dodona",
        os.path.abspath(os.path.join(given["resources"], SUITE)),
        os.path.abspath(given["source"]),
        language if language in ("nl", "en") else settings["language"],
        _positive(given.get("time_limit")) or settings["seconds"],
        name="submission.py",
        private=(given["resources"],),
        logs=True,
    )


BY_PLATFORM: dict[str, Callable[..., PlatformJob]] = {
    job.__name__: job for job in (gradescope, vpl, coderunner, dodona)
}


def _students(names: Iterable[str]) -> list[str]:
    """A student can hand in a file under the name of one of ours, which then takes its place."""
    own = r"\..*|vpl_\w+(\.sh|\.cases|\.cpp)?|common_script\.sh|grader(-suite)?\.bin|README\.txt"
    return [name for name in names if not re.fullmatch(own, name)]


def _exports(script: str) -> dict[str, str]:
    """Read and never run: some versions of VPL put the names of a student's files in it unquoted."""
    found: dict[str, str] = {}
    with contextlib.suppress(OSError), open(script, encoding="utf-8", errors="surrogateescape") as file:
        for name, value in re.findall(r"^(?:export )?(VPL_\w+)=(.*)", file.read(), re.M):
            with contextlib.suppress(ValueError):
                found.setdefault(name, " ".join(shlex.split(value)))
    return found


def _positive(value: object) -> float | None:
    try:
        number = float(str(value).replace(",", "."))
    except ValueError:
        return None
    return number if 0 < number < float("inf") else None
