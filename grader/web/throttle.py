"""Keeps one student from filling the server with requests that leave no row to count. A process counts its own."""

import time

from grader.web import limits
from grader.web.visit import Denied


class Allowance:
    """What each member may use in a minute."""

    def __init__(self, most: float, *, negligible: float = 0) -> None:
        self._most, self._negligible = most, negligible
        self._spent: dict[int, list[tuple[float, float]]] = {}
        """By member: when, and how much."""

    def charge(self, member_id: int, amount: float) -> None:
        if amount > self._negligible:
            self._spent[member_id] = [*self._recent(member_id), (time.monotonic(), amount)]

    def check(self, member_id: int) -> None:
        if sum(amount for _, amount in self._recent(member_id)) >= self._most:
            raise Denied(429, "site.too-heavy", seconds=60)

    def _recent(self, member_id: int) -> list[tuple[float, float]]:
        return [(when, amount) for when, amount in self._spent.get(member_id, ()) if when > time.monotonic() - 60]


WORK = Allowance(limits.WORK_SECONDS, negligible=0.1)
"""The CPU time of requests that are slow, such as the page of a very long file. Ordinary ones are never counted."""
DRAFTS = Allowance(limits.DRAFT_COPIES_A_MINUTE)
