"""The class on which the output processors of Dodona's older judge build. The method names are that judge's."""

import ast
import itertools
from collections.abc import Iterable, Sequence
from typing import Any


class Written:
    """An expected object, of which only the `repr` is known."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        try:
            return self._text == ast.unparse(ast.parse(repr(other)))
        except (SyntaxError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self._text)


def read(text: str) -> Any:
    """The result that the text writes."""
    return _value(ast.parse(text.strip(), mode="eval").body)


def _value(node: Any) -> Any:
    if isinstance(node, ast.List | ast.Tuple | ast.Set):
        return {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)](map(_value, node.elts))
    if isinstance(node, ast.Dict):
        return dict(zip(map(_value, node.keys), map(_value, node.values), strict=True))
    try:
        return ast.literal_eval(node)
    except ValueError:
        return Written(ast.unparse(node))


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

    def __getattr__(self, name: str) -> Any:
        """`setOutput`, `setGeneratedOutput` and the like fill Dodona's table. The report shows the case's own."""
        if name.startswith(("setOutput", "setExpected", "setGenerated")):
            return lambda *_, **__: None
        raise AttributeError(name)


def _has_type(value: Any, kind: Any) -> bool:
    """`[int]` is a list of whole numbers, `(int, str)` a pair, and so on."""
    if isinstance(kind, type):
        return kind in (object, Written) or type(value) is kind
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
        return _same_in_any_order(expected.items(), actual.items(), decimals)
    if isinstance(expected, set) and isinstance(actual, set):
        return _same_in_any_order(expected, actual, decimals)
    return bool(expected == actual)


def _same_in_any_order(expected: Iterable[Any], actual: Iterable[Any], decimals: int) -> bool:
    """A written object and a returned one are alike in their `repr` only, so that is what pairs them."""
    return _same(sorted(expected, key=repr), sorted(actual, key=repr), decimals)
