"""Plain text for an exercise's author."""

from grader.model.errors import Problem
from grader.report.message import visible


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def problem_line(problem: Problem, label: str = "") -> str:
    """As a compiler writes it, so that an editor can jump there. With what students must not see."""
    message = problem.message + (f": {problem.secret}" if problem.secret else "")
    return str(Problem(problem.file, problem.line, label + message.replace("\n", "\n    ")))


def harmless(text: str) -> str:
    """An exercise's text must not steer the terminal."""
    return visible(text, keep="\t\n")
