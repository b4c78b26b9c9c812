"""What one check of an exercise finds."""

from dataclasses import dataclass, field
from typing import Self

from grader.exercise.draft import ExerciseDraft
from grader.model.errors import Problem
from grader.model.text import decode


@dataclass
class Findings:
    problems: list[Problem] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    """Worth a look, but perhaps meant."""

    def __iadd__(self, other: "Findings") -> Self:
        self.problems += other.problems
        self.notes += other.notes
        return self


def line_of_key(exercise: ExerciseDraft, key: str) -> int:
    """Of a key at the top level of exercise.yaml."""
    lines = decode(exercise.read["exercise.yaml"])[0].split("\n")
    return next((number for number, line in enumerate(lines, 1) if line.startswith(key)), 1)
