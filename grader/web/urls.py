"""The route table: the foundation's own, and then each section's."""

from grader.web import api, entrance, errors, limits, sections
from grader.web.routes import Rule, route

urlpatterns = [
    route("healthz", api.health, Rule.ANYONE, name="health"),
    route("enter/<str:secret>", entrance.enter, Rule.ANYONE, name="enter", methods="GET POST"),
    route("leave", entrance.leave, Rule.ANYONE, name="leave", methods="POST"),
    route("left", entrance.left, Rule.ANYONE, name="left"),
    route("language", entrance.choose_language, Rule.ANYONE, name="language", methods="POST"),
    route("api/assignments", api.assignments, Rule.TOKEN, name="api-assignments"),
    route(
        "api/submissions", api.submit, Rule.TOKEN, name="api-submit", methods="POST", max_bytes=limits.SUBMISSION_BYTES
    ),
    route("api/submissions/<int:number>", api.submission, Rule.TOKEN, name="api-submission"),
    *(pattern for module in sections.modules("urls") for pattern in module.urlpatterns),
]

handler400 = errors.bad_request
handler404 = errors.missing
handler500 = errors.failed
