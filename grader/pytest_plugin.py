"""`pytest --grader EXERCISE FILE`. Every pytest run loads this file, so the rest loads only when it is asked for."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("grader", "grading a Python exercise")
    group.addoption("--grader", metavar="EXERCISE", help="Grade the given files against this exercise, case by case.")
    group.addoption("--grader-lang", choices=("nl", "en"), default="nl", help="Language to write in. Default: nl.")
    group.addoption(
        "--grader-with", action="append", default=[], metavar="FILE", help="A module of your own that the file imports."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("grader") is not None:
        from grader.pytest_plugin_cases import GraderPlugin

        config.pluginmanager.register(GraderPlugin(config), "grader-cases")
