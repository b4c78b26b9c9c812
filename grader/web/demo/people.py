"""The demo's invented class, and what it has handed in. The workers grade it like any other work."""

import random
import tomllib
from datetime import timedelta
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from grader.web import edition, people, queue, sections, submissions
from grader.web.models import Member
from grader.web.roster import RosterRow

STUDENT, ASSISTANT, TEACHER = "s01", "a01", "t01"

_STUDENTS = (
    "Noor Peeters", "Amira El Idrissi", "Daan de Vries", "Fien Claes", "Lotte Bakker", "Milan Jacobs", "Yusuf Demir",
    "Zoë De Smet", "Sem Visser", "Imke Wouters", "Ravi Ramdin", "Kobe Maes",
)  # fmt: skip
# Which of an exercise's programs the student of the printed link has handed in. It leaves her something to mend.
_NOORS = {"delers": [0, 1, 2], "piramide": [2], "cijfersom": [0, 1]}


@transaction.atomic
def populate() -> None:
    if Member.objects.exists():
        return
    rows = [RosterRow(f"s{n:02}", name, "student", "AB"[n % 2]) for n, name in enumerate(_STUDENTS, 1)]
    staff = [RosterRow(TEACHER, "Els Vermeulen", "teacher", None), RosterRow(ASSISTANT, "Joris Mol", "assistant", None)]
    students = people.enrol(rows)
    people.enrol(staff)
    programs = tomllib.loads(Path(__file__).with_name("programs.toml").read_text("utf-8"))
    dice, now = random.Random(4), timezone.now()
    for student in students[:-1]:
        for assignment in edition.current().course.assignments.values():
            for exercise in (name for name in assignment.exercises if name in programs):
                path = dice.choice([[2], [2], [1, 2], [0, 2], [0, 1, 2], [1], [0, 1], [0], []])
                hours_early = dice.choice([3, 5, 20, 26, 50, 70, -15])
                if student.identifier == STUDENT:
                    path, hours_early = _NOORS.get(exercise, []), 26
                end = now - timedelta(minutes=dice.randint(5, 90))
                if assignment.due and assignment.due < now:
                    end = assignment.due - timedelta(hours=hours_early)
                for left, index in zip(range(len(path), 0, -1), path, strict=True):
                    files = {f"{exercise}.py": programs[exercise][index].encode()}
                    received = end - timedelta(minutes=7 * left)
                    # Whoever tries the demo must not wait for the rest of the class.
                    first = student.identifier == STUDENT
                    priority = queue.Priority.VERDICT if first else queue.Priority.BACKGROUND
                    submissions.store(student, assignment.name, exercise, files, received, "site", priority)
    for module in sections.modules("demo"):
        module.populate()
