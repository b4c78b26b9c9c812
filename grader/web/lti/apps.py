from typing import Any

from django.apps import AppConfig


class Lti(AppConfig):
    name = "grader.web.lti"

    def ready(self) -> None:
        from django.template import engines

        from grader.web import signals
        from grader.web.lti import scores
        from grader.web.lti.teacher import arrivals

        backend: Any = engines["jinja2"]
        backend.env.globals.update(stuck_in_lms=arrivals.stuck)
        signals.marks_changed.connect(scores.on_change)
        signals.course_changed.connect(scores.on_change)
