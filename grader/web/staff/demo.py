"""What the demo's teacher and assistant have done so far. A worker adds it once the results are in."""

import io
import tomllib
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

from django.utils import timezone
from msgspec.structs import replace

from grader.grading.explanation import explanation
from grader.grading.verdict import verdict
from grader.sandbox import Sandbox
from grader.web import edition, marks, queue, results, submissions
from grader.web.demo import people
from grader.web.models import Group, Member, QueuedJob, StoredDecision, StoredSubmission
from grader.web.staff import decisions, lookup, mistakes, summaries, tasks
from grader.web.staff.models import Comment, SharedComment, Task

JOB = "staff-demo"
_MENDED = "cijfersom"
_BY_LMS = {
    "Lena Smets": "def delers(getal):\n    return [d for d in range(1, getal + 1) if getal % d == 0]\n",
    "Tuur Aerts": "def delers(n):\n    return [d for d in range(2, n + 1) if n % d == 0]\n",
}
_BROKE_IT = "s12"
"""Had `delers` right, and then handed in something worse."""


def populate() -> None:
    def hand_in(student: Member, assignment: str, exercise: str, code: str, received: datetime) -> None:
        files = {f"{exercise}.py": code.encode()}
        submissions.store(student, assignment, exercise, files, received, "site", queue.Priority.BACKGROUND)

    programs = tomllib.loads(Path(__file__).with_name("demo.toml").read_text("utf-8"))
    now, due = timezone.now(), edition.current().course.assignments["week1"].due
    assert due
    others = [student for student in _others() if student.identifier != _BROKE_IT]
    for hours, (student, code) in enumerate(zip(others, programs["ducci"], strict=False), 3):
        hand_in(student, "week2", "ducci", code, now - timedelta(hours=hours))
    for student in others[-3:]:
        hand_in(student, "week2", _MENDED, programs["unwarned"], now - timedelta(minutes=115))
    unlucky = Member.objects.get(identifier=_BROKE_IT)
    for minutes, code in zip((50, 10), _BY_LMS.values(), strict=True):
        hand_in(unlucky, "week1", "delers", code, due - timedelta(minutes=minutes))
    queue.add(queue.job(JOB))


def teach(job: QueuedJob, sandbox: Sandbox) -> None:
    if QueuedJob.objects.filter(kind__in=("verdict", "explanation", summaries.JOB)).exists():
        raise queue.Later(1)
    teacher, assistant = (Member.objects.get(identifier=each) for each in (people.TEACHER, people.ASSISTANT))
    others = _others()
    # As if the exercise had only its shown cases when these students handed it in.
    suite = edition.current().exercises[_MENDED].suite
    parts = (replace(part, cases=tuple(case for case in part.cases if case.kind == "shown")) for part in suite.parts)
    earlier = replace(suite, parts=tuple(parts))
    work = StoredSubmission.objects.filter(exercise=_MENDED, member__in=others[:6])
    graded = [(each, explanation(verdict(earlier, each.submission, sandbox), sandbox).result) for each in work]
    with queue.finishing(job):
        _comment(assistant)
        for stored, result in graded:
            stored.results.all().delete()  # type: ignore[attr-defined]
            results.store(stored, result, earlier.digest, done=True, in_force=True)
        _decide(teacher, assistant, others)
        tasks.ask(Task.Kind.SIMILARITY, "week2", {}, language="nl", anonymous=False)
        _upload()


def _others() -> list[Member]:
    """All but the student of the printed link."""
    return [student for student in lookup.students() if student.identifier != people.STUDENT]


def _comment(by: Member) -> None:
    for common in mistakes.common(mistakes.attempts_at("week1", "delers"))[:1]:
        text = "Dit kwam vaak voor. Loop je code eens met de hand door voor delers(6): wat komt eruit?"
        shared = SharedComment.objects.create(
            assignment="week1", exercise="delers", mistake=common.mistake.key, text=text, by=by
        )
        mistakes.hand_out(shared, common, set(common.made), set())
    last = StoredSubmission.objects.filter(member__identifier=people.STUDENT, exercise="delers").latest("received")
    Comment.objects.create(
        submission=last, line=3, text="Goed gevonden: met getal + 1 hoort het getal er zelf bij.", by=by
    )


def _decide(teacher: Member, assistant: Member, students: list[Member]) -> None:
    week1, week2 = (edition.current().course.assignments[name] for name in ("week1", "week2"))
    assert week2.due
    extension = StoredDecision(group=Group.objects.get(name="A"), assignment="week2", due=week2.due + timedelta(days=2))
    extension.by = teacher
    decisions.extend(extension, week2, "Het practicum van deze groep viel weg.")
    right = StoredSubmission.objects.filter(member__identifier=_BROKE_IT, exercise="delers").earliest("received")
    chosen = StoredDecision(member=right.member, assignment="week1", exercise="delers", attempt=right, by=assistant)
    decisions.decide(chosen, week1)
    known = marks.standings(students, [week1])
    own = [(each, name, mark) for each in students for name, mark in known[each.id, "week1"].mark.exercises.items()]
    for student, name, _ in [each for each in own if each[2].earned == 0][:1]:
        reason = "De aanpak klopt. Eén kleine fout laat alle tests mislukken."
        decisions.decide(
            StoredDecision(member=student, assignment="week1", exercise=name, score=3, comment=reason, by=assistant),
            week1,
        )
    for student, name, _ in [each for each in own if each[2].lateness.days and each[2].earned][:1]:
        accepted = StoredDecision(member=student, assignment="week1", exercise=name, accept_late=True, by=teacher)
        decisions.decide(accepted, week1)


def _upload() -> None:
    download, handed_in = io.BytesIO(), edition.current().local(timezone.now() - timedelta(days=9))
    sheet = [
        "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission),Feedback comments"
    ]
    with zipfile.ZipFile(download, "w") as archive:
        for number, (name, code) in enumerate(_BY_LMS.items(), 1):
            archive.writestr(f"{name}_{number}_assignsubmission_file/delers.py", code)
            mail, moment = f"{name.split()[0].lower()}@example.org", f"{handed_in:%Y-%m-%d %H:%M}"
            sheet.append(f"Participant {number},{name},{mail},Submitted for grading,,10.00,{moment},")
    files = {"source": download.getvalue(), "sheet": "\n".join(sheet).encode()}
    names = {"source": "avondgroep.zip", "sheet": "avondgroep.csv"}
    tasks.ask(Task.Kind.UPLOAD, "week1", files, column="", maximum=None, replace_grades=False, language="nl", **names)
