"""One exercise, student by student: the work with staff's report, the comments, and the mark with its history."""

from collections import defaultdict
from collections.abc import Callable

from django.db.models import Q
from django.http import HttpResponse, HttpResponseRedirect

from grader.code.decoding import decode
from grader.course.types import Assignment
from grader.report import marks as words
from grader.report.highlight import highlight
from grader.report.html import Report
from grader.web import access, limits, marks, pages
from grader.web.models import Member, StoredSubmission
from grader.web.staff import anonymity, decisions, forms, lookup, mistakes, summaries
from grader.web.staff.grid import FILTERS
from grader.web.staff.models import Comment
from grader.web.student.feedback import rescaled
from grader.web.student.progress import progress
from grader.web.visit import Visit


def start(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    found, _ = access.exercise(request.member, assignment, exercise)
    if listed := _pile(request, found, exercise):
        # After a change of the filter, the student who was open stays open if they are still among them.
        first = next((each for each in listed if str(each.id) == request.GET.get("from")), listed[0])
        return HttpResponseRedirect(pages.url("staff-mark", assignment, exercise, first.id, **_kept(request)))
    pages.notify(request, "teaching.nothing-to-mark")
    return HttpResponseRedirect(pages.url("staff-exercise", assignment, exercise))


def show(request: Visit, assignment: str, exercise: str, person: int) -> HttpResponse:
    (found, built), student = access.exercise(request.member, assignment, exercise), lookup.student(person)
    seen = forms.seen(student)
    pile, order = _pile(request, found, exercise), _order(request)
    place = order(student)
    before, after = [each for each in pile if order(each) < place], [each for each in pile if order(each) > place]
    own = progress(student, [found], request.language, request.member)[0].exercises[exercise]
    standing = marks.standing(student, found)
    mark = standing.mark.exercises[exercise]
    lines = {str(line.id): line for line in own.attempts}
    line = (
        lines.get(request.GET.get("attempt", ""))
        or lines.get(mark.attempt or "")
        or next(reversed(lines.values()), None)
    )
    hidden = _hides_names(request)
    mask = anonymity.Mask(student if hidden else None)
    theirs = Q(member=student) | Q(group=student.group_id, member=None)
    return pages.page(
        request,
        "staff/mark.html",
        assignment=found,
        exercise=exercise,
        suite=built.suite,
        student=student,
        hidden=hidden,
        mask=mask,
        shown_name=pages.say("teaching.alias", code=anonymity.alias(student)).bare() if hidden else student.name,
        kept=_kept(request),
        filters=FILTERS,
        groups=lookup.groups(),
        before=before,
        after=after,
        seen=seen,
        own=own,
        mark=mark,
        reasons=words.explain_exercise(mark, found, request.language) if marks.needs_reasons(mark) else None,
        line=line,
        decisions=decisions.in_force(assignment).filter(theirs, exercise__in=("", exercise)),
        total_by_hand=standing.mark.by_hand,
        entries=forms.changes_for(student).filter(assignment=assignment, exercise__in=("", exercise)).reverse(),
        withheld=not access.is_released(found),
        work=line and _work(request, access.submission(request.member, line.id), mark.maximum, mask),
    )


def _work(request: Visit, stored: StoredSubmission, maximum: float, mask: anonymity.Mask) -> dict[str, object]:
    texts = {name: decode(content).text[: limits.LISTING_CHARACTERS].rstrip() for name, content in stored.files.items()}
    mask = mask.within("\n".join([*texts, *texts.values()]))
    graded = access.in_force(stored)
    report = Report(mask.result(rescaled(graded.result, maximum)), request.language) if graded else None
    main = mask.text(texts.pop(stored.name))
    comments = defaultdict(list)
    for comment in Comment.objects.filter(submission=stored, withdrawn=None).select_related("by").order_by("id"):
        comments[comment.line].append(comment)
    return {
        "graded": graded,
        "mask": mask,
        "report": report,
        "code": report.code if report and report.code else highlight(main),
        "others": [(mask.text(name), highlight(mask.text(text))) for name, text in texts.items()],
        "comments": comments,
        "mistakes": mistakes.common(summaries.attempts(lookup.class_results().filter(submission=stored))),
    }


def _pile(request: Visit, assignment: Assignment, exercise: str) -> list[Member]:
    """The students to go through. Without a filter, all who handed something in."""
    students = lookup.narrowed(request, lookup.students())
    if wanted := FILTERS.get(request.GET.get("show", "")):
        known = lookup.standings_at(students, assignment, exercise)
        students = [each for each in students if wanted(known[each.id].mark.exercises[exercise])]
    else:
        work = StoredSubmission.objects.filter(assignment=assignment.name, exercise=exercise)
        ids = set(work.values_list("member_id", flat=True))
        students = [each for each in students if each.id in ids]
    return sorted(students, key=_order(request))


def _order(request: Visit) -> Callable[[Member], tuple[list[str], str]]:
    """With names hidden, the alphabet would give them away."""
    if _hides_names(request):
        return lambda member: ([anonymity.alias(member)], member.identifier)
    return lookup.name_order


def _hides_names(request: Visit) -> bool:
    return request.GET.get("names") == "hidden"


def _kept(request: Visit) -> dict[str, str]:
    """What goes along to the next student."""
    return {name: request.GET[name] for name in ("names", "group", "show") if request.GET.get(name)}
