"""What a custom check written for TESTed imports."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Message:
    description: str
    format: str = "text"
    permission: str | None = None


@dataclass
class EvaluationResult:
    result: Any
    readable_expected: Any = None
    readable_actual: Any = None
    messages: list[Any] = field(default_factory=list)
    dsl_expected: Any = None
    dsl_actual: Any = None


@dataclass
class ConvertedOracleContext:
    expected: Any
    actual: Any
    execution_directory: str
    evaluation_directory: str
    programming_language: str
    natural_language: str
    submission_path: str
