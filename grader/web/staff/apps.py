from django.apps import AppConfig


class StaffPages(AppConfig):
    name = "grader.web.staff"
