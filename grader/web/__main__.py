"""Django's own commands, such as `python -m grader.web makemigrations` and `check --deploy`."""

import os

from django.core.management import execute_from_command_line

os.environ["DJANGO_SETTINGS_MODULE"] = "grader.web.settings"
execute_from_command_line()
