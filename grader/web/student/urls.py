from grader.web.limits import SUBMISSION_BYTES
from grader.web.routes import Rule, route
from grader.web.student import attempts, drafts, overview, tryouts, workspace

_EXERCISE = "assignments/<str:assignment>/<str:exercise>"
_ATTEMPT = "attempts/<int:number>"

urlpatterns = [
    route("", overview.home, Rule.MEMBER, name="home"),
    route("own-editor", overview.own_editor, Rule.MEMBER, name="own-editor", methods="GET POST"),
    route("drafts", drafts.listing, Rule.MEMBER, name="drafts"),
    route("assignments/<str:assignment>/", overview.one_assignment, Rule.MEMBER, name="assignment"),
    route(f"{_EXERCISE}/", workspace.show, Rule.MEMBER, name="exercise"),
    route(
        f"{_EXERCISE}/submit", workspace.submit, Rule.MEMBER, name="submit", methods="POST", max_bytes=SUBMISSION_BYTES
    ),
    route(
        f"{_EXERCISE}/open",
        workspace.open_files,
        Rule.MEMBER,
        name="open-files",
        methods="POST",
        max_bytes=SUBMISSION_BYTES,
    ),
    route(f"{_EXERCISE}/draft", workspace.keep_draft, Rule.MEMBER, name="draft", methods="POST"),
    route(f"{_EXERCISE}/file", workspace.given_file, Rule.MEMBER, name="given-file"),
    route(f"{_EXERCISE}/try", tryouts.start, Rule.MEMBER, name="try", methods="POST"),
    route("tryouts/<int:number>", tryouts.show, Rule.MEMBER, name="tryout"),
    route(f"{_ATTEMPT}/", attempts.show, Rule.MEMBER, name="attempt"),
    route(f"{_ATTEMPT}/progress", attempts.progress, Rule.MEMBER, name="attempt-progress"),
    route(f"{_ATTEMPT}/download", attempts.download, Rule.MEMBER, name="attempt-download"),
    route(f"{_ATTEMPT}/again", attempts.grade_again, Rule.MEMBER, name="attempt-again", methods="POST"),
]
