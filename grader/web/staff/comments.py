"""Comments on one attempt, and the list that tells a student of new ones."""

from collections.abc import Iterable

from django.http import HttpResponse, HttpResponseRedirect
from django.utils import timezone

from grader.code.decoding import decode
from grader.web import access, pages
from grader.web.models import Member, StoredSubmission
from grader.web.staff import forms, log
from grader.web.staff.models import Comment
from grader.web.student.progress import AttemptLine
from grader.web.visit import Visit, not_found


@forms.stores
def add(request: Visit, number: int) -> None:
    stored = access.submission(request.member, number)
    text = forms.text(request, "text", needed="teaching.needs-text")
    typed, lines = request.POST.get("line", "").strip(), decode(stored.submission.content).text.rstrip().count("\n") + 1
    if typed and not 0 < forms.whole(typed) <= lines:
        raise forms.NotStored("teaching.wrong-line", most=lines)
    _write(request, stored, forms.whole(typed) or None, text)
    pages.notify(request, "teaching.comment-stored")


@forms.stores
def change(request: Visit, comment: int) -> None:
    """Where someone else has changed it meanwhile, both new texts stay."""
    old, text = _find(comment), forms.text(request, "text", needed="teaching.needs-text")
    if text != old.text or old.withdrawn:
        _withdraw(request, old, "teaching.log-comment-changed")
        _write(request, old.submission, old.line, text)
    pages.notify(request, "teaching.comment-stored")


@forms.stores
def withdraw(request: Visit, comment: int) -> None:
    _withdraw(request, _find(comment), "teaching.log-comment-removed")
    pages.notify(request, "teaching.comment-withdrawn")


def _find(number: int) -> Comment:
    if found := Comment.objects.select_related("submission__member").filter(id=number).first():
        return found
    raise not_found()


def _write(request: Visit, stored: StoredSubmission, line: int | None, text: str) -> None:
    """Once, also when the form is sent twice."""
    fields = {"submission": stored, "line": line, "text": text, "withdrawn": None}
    if not Comment.objects.filter(**fields).exists():
        Comment.objects.create(by=request.member, **fields)


def _withdraw(request: Visit, comment: Comment, kind: str) -> None:
    if Comment.objects.filter(id=comment.id, withdrawn=None).update(withdrawn=timezone.now()):
        stored = comment.submission
        log.record(
            log.entry(
                kind,
                request.member,
                member=stored.member,
                assignment=stored.assignment,
                exercise=stored.exercise,
                reason=comment.text,
            )
        )


def commented(attempts: Iterable[AttemptLine]) -> set[int]:
    """The ids of those that have one."""
    written = Comment.objects.filter(submission__in=[each.id for each in attempts], withdrawn=None)
    return set(written.values_list("submission_id", flat=True))


def unread(member: Member) -> list[StoredSubmission]:
    """The attempts with a comment that this member may read and has not opened from the list."""
    new = Comment.objects.filter(submission__member=member, read=None, withdrawn=None).values("submission")
    known = {assignment.name: assignment.exercises for assignment in access.assignments(member)}
    attempts = StoredSubmission.objects.filter(id__in=new, assignment__in=known).defer("packed").order_by("-received")
    readable = {name for name in {each.assignment for each in attempts} if not access.withheld(member, name)}
    return [each for each in attempts if each.assignment in readable and each.exercise in known[each.assignment]]


def read(request: Visit, number: int) -> HttpResponse:
    stored = access.submission(request.member, number)
    is_own = request.member is request.visitor and stored.member_id == request.member.id
    if is_own and not access.withheld(request.member, stored.assignment):
        Comment.objects.filter(submission=stored, read=None).update(read=timezone.now())
    return HttpResponseRedirect(pages.url("attempt", number))
