from django.apps import AppConfig


class Lti(AppConfig):
    name = "grader.web.lti"

    def ready(self) -> None:
        from grader.web import signals
        from grader.web.lti import scores

        signals.marks_changed.connect(scores.on_change)
        signals.course_changed.connect(scores.on_change)
