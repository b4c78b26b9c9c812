"""The class on which the output processors of Dodona's older judge build. The method names are that judge's."""

import itertools
from collections.abc import Sequence
from typing import Any


class OutputProcessor:
    def __init__(self, expected_type: Any = None, expected_types: Any = None, precision: int = 2, **others: Any):
        self.expected_type = expected_type
        self.expected_types = expected_types
        self.precision = precision
        self.parameters = dict(others, expected_type=expected_type, expected_types=expected_types, precision=precision)

    def judge(self, case: Any, expected: Any, results: Sequence[Any]) -> bool | str:
        """`results` are those of running the example once, and then again."""
        self._messages: list[str] = []
        self._more = itertools.cycle(results[1:] or results)
        types = self.expected_types or [type(expected) if self.expected_type is None else self.expected_type]
        right = (
            self.checkReturnType(results[0], expected_types=types)
            and self.checkReturnValue(expected, results[0])
            and (not case.expected_output or self.checkStdout(case.expected_output, case.output))
        )
        return True if right else " ".join(self._messages) or False

    def checkReturnType(self, generated: Any, expected_types: Any = None, **_: Any) -> bool:
        return not expected_types or any(_has_type(generated, kind) for kind in expected_types)

    def checkReturnValue(self, expected: Any, generated: Any, **_: Any) -> bool:
        return _same(expected, generated, self.precision)

    def checkStdout(self, expected: str, generated: str, **_: Any) -> bool:
        return expected.rstrip() == generated.rstrip()

    def executeStatement(self, channels: Sequence[str] = ("return",), expected_type: Any = None, **_: Any) -> Any:
        result = next(self._more)
        if expected_type is not None and not _has_type(result, expected_type):
            raise TypeError("the result has another type")
        return result

    def addMessage(self, message: object, *_: Any, **__: Any) -> None:
        self._messages.append(str(message))

    def getParameter(self, name: str, default: Any = None) -> Any:
        return self.parameters.get(name, default)

    def getTranslator(self) -> "OutputProcessor":
        return self

    def translate(self, text: str) -> str:
        return text

    def setExpectedOutput(self, *_: Any, **__: Any) -> None:
        """The report shows the case's own expected result."""

    def setGeneratedOutput(self, *_: Any, **__: Any) -> None:
        """The report shows what the student's code did."""


def _has_type(value: Any, kind: Any) -> bool:
    """`[int]` is a list of whole numbers, `(int, str)` a pair, and so on."""
    if isinstance(kind, type):
        return kind is object or type(value) is kind
    if type(value) is not type(kind):
        return False
    if isinstance(kind, dict):
        return all(any(_has_type(pair, types) for types in kind.items()) for pair in value.items())
    if isinstance(kind, tuple) and len(kind) > 1:
        return len(value) == len(kind) and all(map(_has_type, value, kind))
    return not kind or all(any(_has_type(item, inner) for inner in kind) for item in value)


def _same(expected: Any, actual: Any, decimals: int) -> bool:
    if isinstance(expected, float) and isinstance(actual, int | float):
        return expected == actual or abs(expected - actual) < 10.0**-decimals
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        return len(expected) == len(actual) and all(
            _same(*pair, decimals) for pair in zip(expected, actual, strict=True)
        )
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(_same(expected[key], actual[key], decimals) for key in expected)
    return bool(expected == actual)
