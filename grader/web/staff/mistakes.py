"""The mistakes that a class shares: who made one, an example to project, and one comment for them all."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from django.http import HttpResponse
from django.utils import timezone
from markupsafe import Markup

from grader.report import grammar
from grader.report.highlight import highlight
from grader.report.message import Message
from grader.web import access, pages
from grader.web.models import StoredResult
from grader.web.staff import anonymity, forms, log, lookup, summaries
from grader.web.staff.models import Comment, SharedComment
from grader.web.staff.summaries import SeenMistake, SummarisedAttempt
from grader.web.visit import Visit, not_found

_EXAMPLE_LINES = 24


@dataclass
class CommonMistake:
    assignment: str
    exercise: str
    mistake: SeenMistake
    made: dict[int, tuple[SummarisedAttempt, SeenMistake]] = field(default_factory=dict)
    """By student: their newest attempt that has it."""
    still: set[int] = field(default_factory=set)
    """The students whose last attempt has it."""

    @property
    def words(self) -> Message:
        return Message(pages.text(self.mistake.words))


def common(attempts: Iterable[SummarisedAttempt]) -> list[CommonMistake]:
    """From attempts in the order of time. Those that most students still have come first."""
    found: dict[tuple[str, str, str], CommonMistake] = {}
    last = {}
    for attempt in attempts:
        last[attempt.member_id, attempt.assignment, attempt.exercise] = attempt
        for mistake in attempt.summary.mistakes:
            key = (attempt.assignment, attempt.exercise, mistake.key)
            if key not in found:
                found[key] = CommonMistake(attempt.assignment, attempt.exercise, mistake)
            found[key].made[attempt.member_id] = attempt, mistake
    for attempt in last.values():
        for mistake in attempt.summary.mistakes:
            found[attempt.assignment, attempt.exercise, mistake.key].still.add(attempt.member_id)
    return sorted(found.values(), key=lambda each: (-len(each.still), -len(each.made)))


def attempts_at(assignment: str, exercise: str) -> list[SummarisedAttempt]:
    return summaries.attempts(
        lookup.class_results().filter(submission__assignment=assignment, submission__exercise=exercise)
    )


def show(request: Visit, assignment: str, exercise: str, key: str) -> HttpResponse:
    found, _ = access.exercise(request.member, assignment, exercise)
    mistake = _find(assignment, exercise, key)
    students = [student for student in lookup.students() if student.id in mistake.made]
    return pages.page(
        request,
        "staff/mistake.html",
        assignment=found,
        exercise=exercise,
        common=mistake,
        students=sorted(students, key=anonymity.alias) if request.GET.get("names") == "hidden" else students,
        reach=",".join(str(attempt.id) for attempt, _ in mistake.made.values()),
        code=_example(mistake, 0)[0],
        earlier=SharedComment.objects.filter(assignment=assignment, exercise=exercise, mistake=key, withdrawn=None),
        withheld=not access.is_released(found),
    )


def project(request: Visit, assignment: str, exercise: str, key: str) -> HttpResponse:
    """Has no name, id or link that leads to one."""
    access.exercise(request.member, assignment, exercise)
    mistake = _find(assignment, exercise, key)
    place = forms.whole(request.GET.get("example", "")) % len(mistake.made)
    code, own, mask = _example(mistake, place)
    return pages.page(
        request, "staff/project.html", common=mistake, code=code, example=own.example, mask=mask, place=place
    )


@forms.stores
def comment(request: Visit, assignment: str, exercise: str, key: str) -> None:
    """Reaches the attempts that the page listed, but for those that were left out."""
    access.exercise(request.member, assignment, exercise)
    text = forms.text(request, "text", needed="teaching.needs-text")
    listed = set(map(forms.whole, request.POST.get("reach", "").split(",")))
    left_out = set(map(forms.whole, request.POST.getlist("without")))
    shared, is_new = SharedComment.objects.get_or_create(
        assignment=assignment,
        exercise=exercise,
        mistake=key,
        text=text,
        withdrawn=None,
        defaults={"by": request.member, "reaches_later": "later" in request.POST},
    )
    if not is_new:
        pages.notify(request, "teaching.shared-already")
        return
    attempts = attempts_at(assignment, exercise)
    students = {attempt.member_id for attempt in attempts if attempt.id in listed}
    mistake = next((each for each in common(attempts) if each.mistake.key == key), None)
    if mistake is None:
        raise forms.NotStored("teaching.mistake-gone")
    reached = {student for student in mistake.made if student in students or shared.reaches_later}
    pages.notify(request, "teaching.shared-sent", count=hand_out(shared, mistake, reached, left_out))


def hand_out(shared: SharedComment, mistake: CommonMistake, students: set[int], left_out: set[int]) -> int:
    """How many get it. Someone who is left out gets a withdrawn copy, which keeps a later one away."""
    now = timezone.now()
    Comment.objects.bulk_create(
        Comment(
            submission_id=attempt.id,
            line=own.line,
            text=shared.text,
            shared=shared,
            by_id=shared.by_id,
            withdrawn=now if student in left_out else None,
        )
        for student, (attempt, own) in mistake.made.items()
        if student in students
    )
    return len(students - left_out)


@forms.stores
def withdraw(request: Visit, shared: int) -> None:
    for found in SharedComment.objects.select_for_update().filter(id=shared, withdrawn=None):
        SharedComment.objects.filter(id=shared).update(withdrawn=timezone.now())
        Comment.objects.filter(shared=shared, withdrawn=None).update(withdrawn=timezone.now())
        kind = "teaching.log-comment-unshared"
        log.record(
            log.entry(kind, request.member, assignment=found.assignment, exercise=found.exercise, reason=found.text)
        )
    pages.notify(request, "teaching.comment-withdrawn")


def _find(assignment: str, exercise: str, key: str) -> CommonMistake:
    for each in common(attempts_at(assignment, exercise)):
        if each.mistake.key == key:
            return each
    raise not_found()


def _example(mistake: CommonMistake, place: int) -> tuple[list[tuple[int, Markup, bool]], SeenMistake, anonymity.Mask]:
    """One student's lines around the mistake, without their name or their comments, in which anything may stand."""
    attempt, own = sorted(mistake.made.values(), key=lambda each: (each[1].line is None, each[0].id))[place]
    stored = StoredResult.objects.select_related("submission__member").get(submission=attempt.id, in_force=True)
    source = stored.result.source
    mask = anonymity.Mask(stored.submission.member).within(source)
    source = mask.text(anonymity.without_comments(source))
    lines = [(number, line) for number, line in enumerate(source.split("\n"), 1) if line.strip()]
    at = next((index for index, (number, _) in enumerate(lines) if number >= (own.line or 0)), 0)
    start = max(min(at - _EXAMPLE_LINES // 2, len(lines) - _EXAMPLE_LINES), 0)
    lines = lines[start : start + _EXAMPLE_LINES]
    code = highlight("\n".join(grammar.short(line.rstrip(), 200) for _, line in lines))
    return [(number, text, number == own.line) for (number, _), text in zip(lines, code, strict=False)], own, mask
