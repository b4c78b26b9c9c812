from grader.web import limits, roster
from grader.web.routes import Rule, route
from grader.web.staff import (
    charts,
    comments,
    decisions,
    enrolment,
    exports,
    first_teacher,
    grid,
    history,
    live,
    marking,
    members,
    mistakes,
    overview,
    privacy,
    regrade,
    similarity,
    uploads,
)

STAFF, TEACHER = Rule.STAFF, Rule.TEACHER
_ASSIGNMENT = "staff/assignments/<str:assignment>"
_EXERCISE = f"{_ASSIGNMENT}/exercises/<str:exercise>"
_MISTAKE = f"{_EXERCISE}/mistakes/<str:key>"
_STUDENT = f"{_ASSIGNMENT}/students/<int:person>"
_PERSON = "staff/people/<int:person>"
_ROSTER_BYTES = 2 * roster.MAX_BYTES

urlpatterns = [
    # See
    route("staff/", overview.course, STAFF, name="staff"),
    route("staff/class", grid.show, STAFF, name="staff-grid"),
    route("staff/live", live.show, STAFF, name="staff-live"),
    route("staff/log", history.show, STAFF, name="staff-log"),
    route(f"{_ASSIGNMENT}/", overview.assignment, STAFF, name="staff-assignment"),
    route(f"{_ASSIGNMENT}/similarity", similarity.show, STAFF, name="staff-similarity"),
    route(f"{_ASSIGNMENT}/similarity/make", similarity.ask, STAFF, name="staff-compare", methods="POST"),
    route(f"{_EXERCISE}/", charts.show, STAFF, name="staff-exercise"),
    route(f"{_MISTAKE}/", mistakes.show, STAFF, name="staff-mistake"),
    route(f"{_MISTAKE}/example", mistakes.project, STAFF, name="staff-project"),
    route(f"{_PERSON}/", members.show, STAFF, name="staff-person"),
    # Mark
    route(f"{_EXERCISE}/mark/", marking.start, STAFF, name="staff-mark-first"),
    route(f"{_EXERCISE}/mark/<int:person>", marking.show, STAFF, name="staff-mark"),
    route(f"{_STUDENT}/score", decisions.set_score, STAFF, name="staff-score", methods="POST"),
    route(f"{_STUDENT}/accept", decisions.accept_late, STAFF, name="staff-accept", methods="POST"),
    route(f"{_ASSIGNMENT}/extend", decisions.give_extension, STAFF, name="staff-extend", methods="POST"),
    route(f"{_ASSIGNMENT}/undo/<int:decision>", decisions.withdraw, STAFF, name="staff-undo", methods="POST"),
    route(f"{_ASSIGNMENT}/release", decisions.release, TEACHER, name="staff-release", methods="POST"),
    route("staff/attempts/<int:number>/choose", decisions.choose_attempt, STAFF, name="staff-choose", methods="POST"),
    route("staff/attempts/<int:number>/comment", comments.add, STAFF, name="staff-comment", methods="POST"),
    route("staff/comments/<int:comment>/change", comments.change, STAFF, name="staff-recomment", methods="POST"),
    route("staff/comments/<int:comment>/withdraw", comments.withdraw, STAFF, name="staff-uncomment", methods="POST"),
    route(f"{_MISTAKE}/comment", mistakes.comment, STAFF, name="staff-share", methods="POST"),
    route("staff/shared/<int:shared>/withdraw", mistakes.withdraw, STAFF, name="staff-unshare", methods="POST"),
    route("attempts/<int:number>/comments", comments.read, Rule.MEMBER, name="attempt-comments"),
    # Mend
    route(f"{_EXERCISE}/regrade", regrade.show, TEACHER, name="staff-regrade"),
    route(f"{_EXERCISE}/regrade/start", regrade.start, TEACHER, name="staff-regrade-start", methods="POST"),
    route(f"{_EXERCISE}/regrade/agree", regrade.agree, TEACHER, name="staff-regrade-agree", methods="POST"),
    # People. Whatever follows `/enter/` is kept out of the logs.
    route("enter/first/<str:secret>", first_teacher.enter, Rule.ANYONE, name="staff-first", methods="GET POST"),
    route("staff/people/", members.everyone, TEACHER, name="staff-people"),
    route("staff/roster", enrolment.preview, TEACHER, name="staff-roster", methods="GET POST", max_bytes=_ROSTER_BYTES),
    route("staff/enrol", enrolment.confirm, TEACHER, name="staff-enrol", methods="POST", max_bytes=_ROSTER_BYTES),
    route("staff/links", members.issue_missing_links, TEACHER, name="staff-links", methods="POST"),
    route(f"{_PERSON}/change", members.change, TEACHER, name="staff-change", methods="POST"),
    route(f"{_PERSON}/link", members.issue_link, TEACHER, name="staff-link", methods="POST"),
    route(f"{_PERSON}/unlink", members.withdraw_links, TEACHER, name="staff-unlink", methods="POST"),
    route(f"{_PERSON}/look", members.look_as, TEACHER, name="staff-look", methods="POST"),
    route("staff/stop-looking", members.stop_looking, TEACHER, name="staff-stop-looking", methods="POST"),
    route(f"{_PERSON}/data.zip", privacy.export, TEACHER, name="staff-data"),
    route(f"{_PERSON}/erase", privacy.erase, TEACHER, name="staff-erase", methods="POST"),
    # In and out
    route("staff/marks.<str:form>", exports.table, STAFF, name="staff-all-marks"),
    route(f"{_ASSIGNMENT}/marks.<str:form>", exports.table, STAFF, name="staff-marks"),
    route(f"{_ASSIGNMENT}/submissions.zip", exports.work, STAFF, name="staff-work"),
    route(f"{_ASSIGNMENT}/decisions.csv", exports.decisions, STAFF, name="staff-decisions"),
    route(f"{_ASSIGNMENT}/upload/", uploads.show, TEACHER, name="staff-upload"),
    route(
        f"{_ASSIGNMENT}/upload/new",
        uploads.upload,
        TEACHER,
        name="staff-upload-new",
        methods="POST",
        max_bytes=limits.REQUEST_BYTES,
    ),
    route(f"{_ASSIGNMENT}/upload/again", uploads.again, TEACHER, name="staff-upload-again", methods="POST"),
    route(f"{_ASSIGNMENT}/upload/files/<str:name>", uploads.fetch, TEACHER, name="staff-upload-file"),
]
