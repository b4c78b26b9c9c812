"""The job that makes a similarity report, as `grader similar` does, on each student's attempt that counts."""

from grader.batch.similar import given
from grader.batch.similar.page import headline, page
from grader.code.decoding import decode
from grader.model.base import LANGUAGES, in_language
from grader.model.errors import Refusal
from grader.similarity.compare import compare
from grader.similarity.work import Author, ComparedWork, wrong_answers
from grader.web import marks
from grader.web.models import QueuedJob, StoredResult
from grader.web.staff import lookup, tasks


def make(job: QueuedJob) -> None:
    with tasks.working(job) as (task, file):
        assignment, language = file.course.assignments[task.assignment], task.options["language"]
        students = {student.id: student for student in lookup.students()}
        chosen = set()
        for standing in marks.standings(list(students.values()), [assignment]).values():
            for name, own in standing.mark.exercises.items():
                if attempts := standing.attempts_at(name):
                    chosen.add(int(own.attempt or attempts[-1].id))
        works = []
        graded = StoredResult.objects.filter(in_force=True, submission__in=chosen).select_related("submission")
        for each in graded.order_by("id").iterator(100):
            stored, student = each.submission, students[each.submission.member_id]
            files = {name: decode(content).text for name, content in stored.files.items()}
            author = Author(student.identifier, student.name)
            works.append(ComparedWork(author, stored.exercise, files, wrong_answers(each.result)))
        if not works:
            raise Refusal("teaching.nothing-to-compare")
        handed = {name: given.read(file.exercises[name]) for name in assignment.exercises}
        works += [each.reference for each in handed.values() if each.reference]
        found = compare(works, {name: each.sources for name, each in handed.items()})
        title = in_language(assignment.title, language)
        report = page(found, title, language, anonymous=task.options["anonymous"])
        tasks.finish(
            job,
            task,
            {"index.html": report.html.encode(errors="replace")},
            policy=report.policy,
            headline={each: headline(found, each).bare() for each in LANGUAGES},
            members=list(students),
        )
