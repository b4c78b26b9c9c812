"""Keeps one student from filling the server with pages that are slow to make, such as that of a very long file."""

import time

from grader.web import limits

_HEAVY = 0.1
"""Ordinary requests take far fewer seconds than this, and are never counted."""

_spent: dict[int, list[tuple[float, float]]] = {}
"""By member: when each heavy request ended, and its CPU time."""


def charge(member_id: int, seconds: float) -> None:
    if seconds > _HEAVY:
        _spent[member_id] = [*_recent(member_id), (time.monotonic(), seconds)]


def is_spent(member_id: int) -> bool:
    return sum(seconds for _, seconds in _recent(member_id)) > limits.WORK_SECONDS


def _recent(member_id: int) -> list[tuple[float, float]]:
    return [(when, seconds) for when, seconds in _spent.get(member_id, ()) if when > time.monotonic() - 60]
