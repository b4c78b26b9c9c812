"""How a rule is made and run."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from grader.model.result import Finding

Subject = TypeVar("Subject")
Found = TypeVar("Found")


def found(code: str, cause: str = "default", line: int | None = None, /, **fields: Any) -> Finding:
    return Finding(code, line, cause, fields)


def every(rules: Iterable[Callable[[Subject], Found | None]], subject: Subject) -> Iterator[Found]:
    """What each rule finds. One that crashes loses only its own finding, unless `GRADER_DEBUG` is set."""
    for rule in rules:
        try:
            finding = rule(subject)
        except RecursionError:
            continue  # Code can be nested more deeply than a rule can follow.
        except Exception:
            if os.environ.get("GRADER_DEBUG"):
                raise
            continue
        if finding:
            yield finding


def first(rules: Iterable[Callable[[Subject], Found | None]], subject: Subject) -> Found | None:
    return next(every(rules, subject), None)


def short(text: str, limit: int = 80) -> str:
    """Text that fits in a sentence."""
    return text if len(text) <= limit else text[: limit - 1] + "…"
