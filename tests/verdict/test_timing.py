"""The rules of the format's page on time, on a clock that the test moves."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from grader.model.errors import GraderError
from grader.model.observation import Observation
from grader.verdict.timing import Clock, PartClock

HANG = Observation(stop="time-limit", line=3)


@pytest.fixture
def wall(monkeypatch):
    wall = SimpleNamespace(now=0.0)
    monkeypatch.setattr("grader.verdict.timing.time", SimpleNamespace(monotonic=lambda: wall.now))
    return wall


def clock_of(total=120, parts=2, deadline=None):
    return Clock(SimpleNamespace(total_seconds=total, parts=[None] * parts), deadline)


def limits_after(part, *observations):
    """The limit that follows each."""
    limits = []
    for seen in observations:
        part.note((seen,), part.limit())
        limits.append(part.limit())
    return limits


def returns(seconds):
    return Observation("1", seconds=seconds)


def test_hanging_shortens_the_limit_and_in_the_end_skips_the_rest():
    assert limits_after(PartClock(2, clock_of()), *[HANG] * 20) == [2, 0.2, 0.2, *[0.02] * 16, None]


def test_a_part_that_has_returned_is_never_given_up_and_keeps_five_times_its_usual_time():
    part = PartClock(2, clock_of())
    assert limits_after(part, returns(0.01), returns(0.1), returns(1.5), *[HANG] * 25)[-1] == 0.5


def test_two_hangs_shorten_the_limit_of_a_part_that_has_returned():
    assert limits_after(PartClock(1, clock_of()), returns(0), HANG, HANG) == [1, 1, 0.1]


@pytest.mark.parametrize("stop", ["exit", "crash"])
def test_a_part_that_always_ends_its_process_is_given_up_too(stop):
    assert limits_after(PartClock(1, clock_of()), *[Observation(stop=stop)] * 20) == [*[1] * 19, None]


def test_the_limit_has_a_floor():
    assert limits_after(PartClock(0.1, clock_of()), *[HANG] * 5)[-1] == 0.01


@pytest.mark.parametrize(("before", "limit"), [((), 0.1), ((returns(0),), 1)])
def test_one_hang_is_enough_after_another_part_hung_unless_this_one_has_returned(before, limit):
    clock = clock_of()
    limits_after(PartClock(1, clock), HANG)
    assert limits_after(PartClock(1, clock), *before, HANG)[-1] == limit


def test_a_caller_of_an_endless_part_gets_its_full_time_back_where_it_is_slow_itself():
    clock = clock_of()
    endless, caller = PartClock(1, clock), PartClock(1, clock)
    limits_after(endless, HANG)
    endless.mark_endless(range(5, 9))
    assert not clock.endless_lines
    endless.mark_endless(range(1, 5))
    working = PartClock(1, clock)
    limits_after(working, returns(0))
    working.begin()
    assert working.limit() == 1
    caller.begin()
    assert (caller.limit(), caller.clears_suspicion(HANG)) == (0.1, False)
    assert caller.clears_suspicion(Observation(stop="time-limit", line=7))
    assert caller.limit() == 1


def test_each_part_keeps_a_reserve_once_the_total_is_spent(wall):
    clock = clock_of(total=10)
    wall.now = 10_000
    assert limits_after(PartClock(9, clock), returns(6), returns(4), returns(1)) == [9, 9, None]
    assert limits_after(PartClock(9, clock), returns(0.4), returns(0.2)) == [9, None]
    assert clock.ran_out
    clock.check_fairness(5, 50)


def test_a_deadline_within_the_limit_of_one_case_still_lets_cases_run(wall):
    assert limits_after(PartClock(1, clock_of(deadline=0.8)), returns(0)) == [0.8]


def test_a_case_that_the_deadline_cut_short_is_not_called_too_slow(wall):
    clock = clock_of(deadline=3)
    part = PartClock(5, clock)
    assert part.limit() == 3
    assert not part.note((HANG,), 3)
    assert clock.ran_out


@pytest.mark.parametrize(
    ("cases", "total", "is_graded"),
    [
        ([returns(1)] * 9, 30, True),
        ([returns(1)] * 5, 30, False),
        ([returns(0.5)] * 14, 16, False),
        ([returns(0.5)] * 14, 21, True),
        ([returns(0.5)] * 12 + [HANG], 14, True),
    ],
)
def test_a_missed_deadline_lowers_a_grade_only_where_the_code_itself_is_too_slow(wall, cases, total, is_graded):
    clock = clock_of(deadline=10)
    part = PartClock(1, clock)
    limits_after(part, *cases)
    wall.now = 9.5
    assert part.limit() is None
    with nullcontext() if is_graded else pytest.raises(GraderError):
        clock.check_fairness(len(cases), total)
