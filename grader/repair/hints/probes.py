"""Chooses the few cases on which edited versions are tried, and says how near a version comes on them."""

from collections.abc import Sequence

from grader.model.case_run import CaseRun
from grader.model.values import NONE
from grader.repair.hints.screen import Outcome, Probe, Screen

FAILING = 4
PASSING = 3
CHECKS = 24
MAX_CHOICES = 3
MIN_LINES = 700
MAX_LINES = 60_000


class Probes:
    def __init__(self, screen: Screen, attempts: Sequence[CaseRun], text: str) -> None:
        """Runs the student's own `text` on them, to learn how many lines a version may need."""
        self._screen = screen
        numbers, self._checks = _telling(attempts)
        first = [Probe(number, MAX_LINES if _ended(attempts[number]) else MIN_LINES) for number in numbers]
        (self.own,) = screen.run([text], first)
        counts = [outcome.counted for outcome in self.own if not outcome.endless]
        self.lines = min(max(MIN_LINES, 4 * max(counts, default=0)), MAX_LINES)
        self.all = [Probe(number, self.lines) for number in numbers]

    @property
    def checks(self) -> list[Probe]:
        """For a version that passes the probes, before it is worth a proof."""
        return [Probe(number, min(10 * self.lines, MAX_LINES)) for number in self._checks[:CHECKS]]

    def promote(self, number: int) -> None:
        """This case caught a version that passed the probes, so it will be the first check for the next."""
        self._checks = [number, *(other for other in self._checks if other != number)]

    def passes(self, text: str) -> bool:
        """The probes and the checks."""
        (outcomes,) = self._screen.run([text], self.all)
        return (
            all(each.passed for each in self.patiently(text, self.all, outcomes)) and self.failing_check(text) is None
        )

    def lines_run(self, text: str) -> set[int]:
        (outcomes,) = self._screen.run([text], [*self.all, *self.checks], cover=True)
        return {line for outcome in outcomes for line in outcome.covered}

    def lost_and_won(self, before: str, after: str) -> tuple[int, int]:
        """How many of the checks only the first version passes, and how many only the second."""
        checks = [Probe(probe.number, self.lines) for probe in self.checks]
        pairs = [(old.passed, new.passed) for old, new in zip(*self._screen.run([before, after], checks), strict=True)]
        return pairs.count((True, False)), pairs.count((False, True))

    def failing_check(self, text: str) -> int | None:
        """The number of the first case that it fails."""
        checks = self.checks
        for some in (checks[:3], checks[3:]):
            for probe, outcome in zip(some, self.patiently(text, some, self._screen.run([text], some)[0]), strict=True):
                if not outcome.passed:
                    self.promote(probe.number)
                    return probe.number
        return None

    def patiently(self, text: str, probes: Sequence[Probe], outcomes: list[Outcome]) -> list[Outcome]:
        """A version that fails only by running out of lines may just need more than the student's own code did."""
        failed = [probe for probe, outcome in zip(probes, outcomes, strict=True) if not outcome.passed]
        longest = max((outcome.counted for outcome in outcomes if outcome.passed), default=0)
        if not failed or longest * 8 < self.lines or any(not o.passed and not o.endless for o in outcomes):
            return outcomes
        more = [Probe(probe.number, min(20 * probe.lines, MAX_LINES)) for probe in failed]
        retried = iter(self._screen.run([text], more)[0])
        return [outcome if outcome.passed else next(retried) for outcome in outcomes]


def _telling(attempts: Sequence[CaseRun]) -> tuple[list[int], list[int]]:
    """The cases to probe with, the failing ones first; and the order in which to check the others."""
    numbers = list(range(len(attempts)))
    failed = [number for number in numbers if attempts[number].status == "failed"]
    passed = [number for number in numbers if attempts[number].status == "passed"]
    is_choice = len({_answer(attempt) for attempt in attempts}) <= MAX_CHOICES
    symptoms: dict[object, int] = {}
    for number in failed:
        seen = attempts[number].observations[-1]
        symptom = seen.stop, seen.raised and seen.line, seen.value == NONE
        symptoms.setdefault((symptom, is_choice and _answer(attempts[number])), number)
    generated = [number for number in numbers if attempts[number].case.kind == "generated"]
    smallest = [number for number in generated if attempts[number].status == "failed"][:1]
    # Later cases are larger, and an edit seldom passes those by chance.
    failing = list(dict.fromkeys([*symptoms.values(), *smallest, *_spread(failed, FAILING)[::-1]]))[:FAILING]
    # Where the answer is a yes or a no, an edit that always gives the same one must not pass.
    answers = {_answer(attempts[number]) for number in failing}
    other = [number for number in passed if is_choice and _answer(attempts[number]) not in answers]
    # Cases that were skipped after a hang fill up, since they too may fail.
    probes = list(
        dict.fromkeys(
            [*failing, *_spread(other, 2), *_spread(passed, PASSING), *_spread(numbers, FAILING + PASSING)[::-1]]
        )
    )
    probes = probes[: FAILING + PASSING - 1]
    rest = dict.fromkeys(
        [*_spread(failed, CHECKS // 3), *generated[:4], *_spread(numbers, CHECKS)[::-2], *_spread(numbers, CHECKS)]
    )
    return probes, [number for number in rest if number not in probes]


def _answer(attempt: CaseRun) -> tuple[object, ...]:
    return tuple((step.value, step.output) for step in attempt.case.expected)


def _ended(attempt: CaseRun) -> bool:
    seen = attempt.observations
    return bool(seen) and not any(s.stop or (s.raised and s.raised.type == "RecursionError") for s in seen)


def _spread(items: list[int], count: int) -> list[int]:
    return items if len(items) <= count else [items[index * len(items) // count] for index in range(count)]


def gets_further(old: Outcome, new: Outcome) -> bool:
    return new.nearness > old.nearness + 0.04 or _crashes_later(old, new)


def gets_worse(old: Outcome, new: Outcome) -> bool:
    broke = new.seen.value is None or new.nearness < old.nearness - 0.1
    return broke and new.key != old.key and not gets_further(old, new)


def _crashes_later(old: Outcome, new: Outcome) -> bool:
    if not old.seen.raised or old.passed or not (new.seen.raised or new.endless):
        return False
    is_mended = _is_misspelt(old) and (not _is_misspelt(new) or _message(new) != _message(old))
    return new.counted > old.counted + 1 or (new.counted >= old.counted and is_mended)


def _message(outcome: Outcome) -> str:
    return outcome.seen.raised.message if outcome.seen.raised else ""


def _cures(old: Outcome, new: Outcome) -> bool:
    """An edit that ends the run sooner only goes round the crash, unless it gives the right answer."""
    return gets_further(old, new) and (new.passed or new.counted >= old.counted or old.counted > MIN_LINES // 2)


def _is_misspelt(outcome: Outcome) -> bool:
    return outcome.seen.raised is not None and outcome.seen.raised.type in ("NameError", "UnboundLocalError")


def progress(before: Sequence[Outcome], after: Sequence[Outcome]) -> float:
    """From 0 to 1: how much it looks as if one mistake was mended and no new one made."""
    pairs = list(zip(before, after, strict=True))
    if not any(gets_further(old, new) for old, new in pairs):
        return 0
    room = sum(1 - old.nearness for old in before) or 1
    gain = sum(new.nearness - old.nearness for old, new in pairs if not old.passed) / room
    lost = sum(old.passed and not new.passed for old, new in pairs)
    if not lost and all(new.passed or new.key == old.key for old, new in pairs):
        # Some cases pass now and the others fail as they did: the sign of two mistakes that are independent.
        gain = max(gain, 0.7)
    crashes = [new for old, new in pairs if old.seen.raised and not old.passed]
    cured = sum(_cures(old, new) for old, new in pairs if old.seen.raised) / len(crashes) if crashes else 0
    return max(0.2 + 0.8 * gain, 0.6 * cured, 0.05) * 0.4**lost
