from importlib import import_module

from django.apps import AppConfig


class StaffPages(AppConfig):
    name = "grader.web.staff"

    def ready(self) -> None:
        import_module("grader.web.staff.receivers")
        import_module("grader.web.staff.templating").install()
