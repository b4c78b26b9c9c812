from django.apps import AppConfig


class StudentPages(AppConfig):
    name = "grader.web.student"
