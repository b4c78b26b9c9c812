"""One participant's attempts and decisions in the terms of `course`, and the mark that follows from them."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from zoneinfo import ZoneInfo

from msgspec import Struct

from grader.batch.journal import Record
from grader.batch.plan import HandIn, Plan, Solution
from grader.batch.roster import Participant, Roster
from grader.course.marks import in_the_running, mark
from grader.course.types import Assignment, Attempt, Decision, Mark
from grader.lms.types import Skipped, Student


class AttemptInRun(Struct, eq=False):
    """One attempt at one exercise, on its way through a run."""

    student: Student
    exercise: str
    id: str
    path: str
    solution: Solution | Skipped
    time: datetime | None
    record: Record | None = None
    """Once it is graded."""
    report: str | None = None
    staff_report: str | None = None
    report_key: str | None = None
    report_fault: str = ""


class Marker:
    def __init__(
        self, assignment: Assignment, participant: Participant, plan: Plan | None, group: "Marker | None"
    ) -> None:
        """A member of a `group` shares its work and its decisions, and adds their own."""
        self.assignment, self.participant, self.plan = assignment, participant, plan
        self._zone = ZoneInfo(assignment.timezone)
        self.work: dict[str, list[AttemptInRun]] = dict(group.work) if group else {}
        """By exercise, newest first."""
        self.decisions: list[Decision] = list(group.decisions) if group else []
        self.decisions += [Decision(due=self._zoned(row.extension)) for row in participant.rows if row.extension]
        for line in participant.decisions:
            exercise = line.exercise or None
            self.decisions.append(Decision(exercise, line.score, line.comment, None, line.due, line.accept_late))
        for exercise, hand_ins in plan.attempts.items() if plan else ():
            self.work[exercise] = [self._work(exercise, index, each) for index, each in enumerate(hand_ins)]
            if len(hand_ins) > 1:
                self.decisions += [Decision(exercise, attempt=str(n)) for n, each in enumerate(hand_ins) if each.picked]

    def _work(self, exercise: str, index: int, hand_in: HandIn) -> AttemptInRun:
        assert self.plan
        time = hand_in.date
        if index == 0:
            stated = [line.submitted for line in self.participant.decisions if line.exercise in ("", exercise)]
            listed = [row.submitted for row in self.participant.rows]
            time = next(filter(None, (*stated, time, *listed)), None)
        return AttemptInRun(self.plan.student, exercise, str(index), hand_in.path, hand_in.work, self._zoned(time))

    def _zoned(self, time: datetime | None) -> datetime | None:
        """A platform writes times on the clock of whoever downloads, and that is taken to be the course's."""
        return time and time.replace(tzinfo=time.tzinfo or self._zone)

    def _attempts(self) -> list[Attempt]:
        return [
            Attempt(work.id, exercise, work.record.share if work.record else None, work.time, -index)
            for exercise, own in self.work.items()
            for index, work in enumerate(own)
        ]

    def to_grade(self) -> Iterator[AttemptInRun]:
        """What can count, and the newest attempt even if it came too late: staff may want to accept it."""
        running = {
            (each.exercise, each.id) for each in in_the_running(self.assignment, self._attempts(), self.decisions)
        }
        for exercise, own in self.work.items():
            yield from (work for work in own if work is own[0] or (exercise, work.id) in running)

    @cached_property
    def mark(self) -> Mark:
        """Not to be asked for until all the work is graded."""
        return mark(self.assignment, self._attempts(), self.decisions)

    def shown(self, found: Mark) -> dict[str, AttemptInRun]:
        """For each exercise the attempt that counts, or else the newest."""
        return {
            exercise: next((work for work in own if work.id == found.exercises[exercise].attempt), own[0])
            for exercise, own in self.work.items()
        }

    def too_late(self, found: Mark) -> list[AttemptInRun]:
        """The newest attempts that came too late to replace the one that counts."""
        shown = self.shown(found)
        newest = [own[0] for exercise, own in self.work.items() if own[0] is not shown[exercise]]
        return [work for work in newest if work.id in found.exercises[work.exercise].too_late]


def markers(assignment: Assignment, roster: Roster, plans: list[Plan]) -> list[Marker]:
    """The download's students in its order, and then the others."""
    own = {plan.student.id: Marker(assignment, roster.students[plan.student.id], plan, None) for plan in plans}
    others = [each for each in roster.with_own_mark() if not each.in_download]
    return [
        *own.values(),
        *(Marker(assignment, each, None, own[each.student.id] if each.student else None) for each in others),
    ]
