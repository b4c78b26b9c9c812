from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from grader.course.deadlines import closes, lateness
from grader.course.marks import mark
from grader.course.types import Assignment, Attempt, Decision, LateRule
from grader.report.marks import comments, explain_choice, explain_mark


def at(text):
    return datetime.fromisoformat(f"2027-{text}").replace(tzinfo=ZoneInfo("Europe/Brussels"))


DUE = at("02-15 22:00")
WEEK = Assignment("week1", {"ducci": 12, "polka": 8}, due=DUE, late=LateRule(0.1, at("02-18 22:00")))
ONE = replace(WEEK, exercises={"ducci": 20})
STRICT = replace(ONE, late=None)


def tried(*attempts):
    return [Attempt(str(n), "ducci", share, time and at(time), n) for n, (share, time) in enumerate(attempts, 1)]


@pytest.mark.parametrize(
    ("time", "points"),
    [
        ("02-15 22:00", 20),
        ("02-15 22:00:01", 18),
        ("02-16 22:00", 18),
        ("02-16 22:01", 16),
        ("02-18 22:00", 14),
        ("02-18 22:01", None),
    ],
)
def test_each_day_begun_costs_its_share(time, points):
    assert mark(ONE, tried((1, time))).out_of() == points


def test_a_day_is_a_day_on_the_clock_when_summer_time_starts_or_ends():
    spring = replace(ONE, due=at("03-27 22:00"), late=LateRule(0.1))
    assert lateness(spring, at("03-28 22:30")).days == 2
    assert lateness(replace(spring, due=at("10-30 22:00")), at("10-31 21:30")).days == 1


def test_an_extension_moves_the_late_window_along():
    assert closes(ONE, at("02-20 12:00")) == at("02-23 12:00")
    assert closes(STRICT) == DUE
    assert mark(ONE, tried((1, "02-21 11:00")), [Decision(due=at("02-20 12:00"))]).out_of() == 18


@pytest.mark.parametrize(
    ("assignment", "attempts", "decisions", "line"),
    [
        (ONE, [(1, "02-17 09:00")], [], "16 = 20 earned, two days late: 20% off"),
        (ONE, [(1, "02-14 09:00"), (0.5, "02-15 09:00")], [], "10 = 10 earned"),
        (replace(ONE, counts="best"), [(1, "02-14 09:00"), (0.5, "02-15 09:00")], [], "20 = 20 earned, best attempt"),
        (
            replace(ONE, counts="best"),
            [(0.9, "02-14 09:00"), (1, "02-17 09:00")],
            [],
            "18 = 18 earned, best attempt",
        ),
        (STRICT, [(0.5, "02-14 09:00"), (1, "02-16 09:00")], [], "10 = 10 earned, a later attempt came too late"),
        (STRICT, [(1, "02-16 09:00")], [], "one day late: does not count"),
        (STRICT, [(1, "02-16 09:00")], [Decision(accept_late=True)], "20 = 20 earned, late but accepted"),
        (
            STRICT,
            [(1, "02-16 09:00")],
            [Decision(due=at("02-17 22:00"))],
            "20 = 20 earned, extension until 17 February 2027 at 22:00",
        ),
        (ONE, [(1, None)], [], "20 = 20 earned, time of handing in unknown, so no penalty"),
        (ONE, [(0.5, "02-17 09:00")], [Decision("ducci", 17)], "17 = set by the teacher, the tests gave 10"),
        (ONE, [], [Decision(None, 5), Decision(None, 7)], "7 = set by the teacher"),
        (
            ONE,
            [(1, "02-14 09:00"), (0, "02-15 09:00")],
            [Decision("ducci", attempt="1")],
            "20 = 20 earned, attempt chosen by the teacher",
        ),
        (ONE, [(1, "02-14 09:00"), (None, "02-15 09:00")], [], "not graded yet"),
        (WEEK, [], [], "not handed in"),
        (WEEK, [(0.5, "02-14 09:00")], [], "6 = ducci 6 + polka (not handed in)"),
        (
            WEEK,
            [(None, "02-14 09:00")],
            [Decision("polka", 8)],
            "ducci (not graded yet) + polka 8 (set by the teacher)",
        ),
    ],
)
def test_a_mark_and_its_line(assignment, attempts, decisions, line):
    assert explain_mark(mark(assignment, tried(*attempts), decisions), assignment, "en").plain() == line


def test_what_holds_for_all_exercises_is_said_once():
    attempts = [Attempt("1", name, 1, at("02-17 09:00")) for name in WEEK.exercises]
    found = mark(WEEK, attempts, [Decision("polka", comment="Netjes")])
    assert explain_mark(found, WEEK, "nl").plain() == "16 = 20 verdiend, twee dagen te laat: 20% eraf"
    assert comments(found) == ["polka: Netjes"]


def test_a_worse_attempt_that_an_extension_lets_in_does_not_replace_the_one_that_counted():
    found = mark(STRICT, tried((1, "02-14 09:00"), (0.5, "02-16 09:00")), [Decision(due=at("02-17 22:00"))])
    assert (found.out_of(), found.exercises["ducci"].choice) == (20, "before-extension")


def test_work_that_is_not_graded_keeps_the_best_mark_open_only_if_it_could_win():
    best = replace(ONE, counts="best")
    assert mark(best, tried((0.5, "02-14 09:00"), (None, "02-15 09:00"))).state == "not-graded"
    assert mark(best, tried((1, "02-14 09:00"), (None, "02-15 09:00"))).out_of() == 20


def test_it_is_rounded_once_and_only_full_marks_reach_the_maximum():
    assert mark(replace(ONE, exercises={"ducci": 1}), tried((2 / 3, "02-14 09:00"))).out_of(100) == 66.67
    assert mark(ONE, tried((0.99999, "02-14 09:00"))).out_of() == 19.99


# Around the night in which summer time ends, where a clock shows one hour twice.
START = datetime(2027, 10, 29, tzinfo=UTC)
moments = st.integers(0, 6 * 48).map(lambda halves: START + timedelta(minutes=30 * halves))
names = st.sampled_from(["ducci", "polka"])


@st.composite
def assignments(draw):
    due = draw(moments)
    until = draw(st.none() | moments.map(lambda moment: max(moment, due)))
    late = draw(st.none() | st.sampled_from([0, 0.1, 0.35, 1]).map(lambda share: LateRule(share, until)))
    points = {"ducci": draw(st.floats(0.01, 100)), "polka": draw(st.floats(0, 100))}
    return Assignment("a", points, due=due, late=late, counts=draw(st.sampled_from(["last", "best"])))


attempt_lists = st.lists(
    st.builds(
        Attempt,
        id=st.sampled_from("123456"),
        exercise=names,
        share=st.sampled_from([0, 0.25, 2 / 3, 1, 1, None]),
        time=moments | moments | st.none(),
        number=st.integers(0, 2),
    ),
    max_size=6,
    unique_by=lambda attempt: attempt.id,
)
decision_lists = st.lists(
    st.builds(Decision, exercise=st.none() | names, score=st.floats(-5, 500))
    | st.builds(Decision, exercise=names, attempt=st.sampled_from("1234567"))
    | st.builds(Decision, exercise=st.none() | names, due=moments)
    | st.builds(Decision, exercise=st.none() | names, accept_late=st.just(True)),
    max_size=2,
)
favours = st.builds(Decision, exercise=st.none() | names, due=moments) | st.just(Decision(accept_late=True))


@given(assignments(), attempt_lists, decision_lists, st.randoms())
def test_the_order_of_attempts_does_not_matter(assignment, attempts, decisions, random):
    shuffled = random.sample(attempts, len(attempts))
    assert mark(assignment, shuffled, decisions) == mark(assignment, attempts, decisions)


@settings(max_examples=max(settings().max_examples, 300))
@given(assignments(), attempt_lists, decision_lists, favours)
def test_an_extension_never_lowers_a_mark(assignment, attempts, decisions, favour):
    before, after = mark(assignment, attempts, decisions), mark(assignment, attempts, [*decisions, favour])
    if after.state == "not-graded":
        assert any(attempt.share is None for attempt in attempts)
    elif before.points is not None:
        assert after.points >= before.points - 1e-9


@given(assignments(), attempt_lists, decision_lists, st.sampled_from(["nl", "en"]))
def test_no_mark_passes_its_maximum_and_each_has_its_line(assignment, attempts, decisions, language):
    found = mark(assignment, attempts, decisions)
    for each in (found, *found.exercises.values()):
        assert (each.points is not None) == (each.state == "marked")
        if each.points is not None:
            assert 0 <= each.points <= each.maximum
            assert 0 <= each.out_of(20) <= 20
    lines = [
        explain_mark(found, assignment, language),
        *(explain_choice(e, language) for e in found.exercises.values()),
    ]
    assert all(line.plain() and "course." not in line.plain() for line in lines if line is not None)


@settings(max_examples=max(settings().max_examples, 300))
@given(assignments(), attempt_lists, moments, moments)
def test_a_longer_extension_in_place_of_a_shorter_never_lowers_a_mark(assignment, attempts, one, other):
    attempts = [attempt for attempt in attempts if attempt.share is not None]
    favours = [*(Decision(due=due) for due in sorted((one, other))), Decision(accept_late=True)]
    shorter, longer, accepted = (mark(assignment, attempts, [favour]).points or 0 for favour in favours)
    assert shorter - 1e-9 <= longer <= accepted + 1e-9


def test_the_best_attempt_that_an_extension_lets_in_counts():
    attempts = tried((1, "02-13 09:00"), (0.25, "02-14 09:00"), (0.75, "02-16 09:00"), (0.5, "02-18 09:00"))
    assert [mark(STRICT, attempts, [Decision(due=at(f"02-{day} 22:00"))]).out_of() for day in (15, 17, 19)] == [
        5,
        15,
        15,
    ]
