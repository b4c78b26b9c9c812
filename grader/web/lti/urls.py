from grader.web.lti import keys, launch, picker, registration
from grader.web.lti.teacher import course_pages, people_pages, platform_pages
from grader.web.routes import Rule, route

_BOTH = "GET POST"
_COURSE = "staff/lms/courses/<int:course_id>"

urlpatterns = [
    route("lti/jwks", keys.key_set, Rule.ANYONE, name="lti-keys"),
    route("lti/register", registration.register, Rule.ANYONE, name="lti-register"),
    route("lti/login", launch.login, Rule.ANYONE, name="lti-login", methods=_BOTH, from_other_sites=True),
    route("lti/launch", launch.launch, Rule.ANYONE, name="lti-launch", methods=_BOTH, from_other_sites=True),
    route("lti/enter", launch.enter, Rule.ANYONE, name="lti-enter", methods=_BOTH, from_other_sites=True),
    route("lti/pick", picker.pick, Rule.ANYONE, name="lti-pick", methods="POST", from_other_sites=True),
    route("staff/lms/", platform_pages.overview, Rule.TEACHER, name="lti-overview", methods=_BOTH),
    route("staff/lms/platforms/new", platform_pages.edit, Rule.TEACHER, name="lti-new-platform", methods=_BOTH),
    route(
        "staff/lms/platforms/<int:platform_id>", platform_pages.edit, Rule.TEACHER, name="lti-platform", methods=_BOTH
    ),
    route(f"{_COURSE}/", course_pages.show, Rule.TEACHER, name="lti-course", methods=_BOTH),
    route(f"{_COURSE}/people", people_pages.listing, Rule.TEACHER, name="lti-people", methods=_BOTH),
    route(f"{_COURSE}/people/<int:identity_id>", people_pages.one, Rule.TEACHER, name="lti-person", methods=_BOTH),
]
