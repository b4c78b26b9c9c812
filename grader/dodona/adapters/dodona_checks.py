"""Calls the checks of a Dodona exercise as Dodona does. Each public function is a checker."""

import contextlib
import html
import importlib
import inspect
import math
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Verdict = bool | str | dict[str, str]

_SOURCE = "submission/source"
_EXPECTED = {"nl": "Verwacht", "en": "Expected"}
_ABRIDGED = {
    "nl": "Dit past niet bij het voorbeeld. Op de plaats van de drie puntjes mag om het even wat staan.",
    "en": "This does not fit the example. Anything may stand in place of the three dots.",
}
# Checks were mostly tried on right answers only. Where one raises these on another answer, that answer is just wrong.
_UNREADY = (ArithmeticError, AssertionError, AttributeError, LookupError, NameError, TypeError, ValueError)


def tested(case: Any) -> Verdict:
    """TESTed's custom checks. `data` is {channel: (module, function, arguments)}; other channels must be equal.

    Under "expected", it may hold a result that the report must not show.
    """
    is_secret = "expected" in case.data
    channels = {
        "return": (case.data["expected"] if is_secret else case.expected, case.actual),
        "stdout": (case.expected_output, case.output),
        "stderr": (case.expected_errors, case.errors),
        "files": (case.expected_files, case.files),
    }
    for channel, (expected, actual) in channels.items():
        if channel not in case.data:
            if expected is not None and not _equal(expected, actual):
                return False
            continue
        if channel == "files" and None in actual.values():
            return False
        stated, given = (list(expected.values()), list(actual)) if channel == "files" else (expected, actual)
        with _folders(case) as root:
            oracle = _oracle(root, *case.data[channel])
            try:
                # On Dodona the student picks the language, and a check may expect other words in each.
                words = {}
                for language in _EXPECTED:
                    if (result := oracle(stated, given, language)).result:
                        break
                    words[language] = _words(result) or _own_expected(result, stated, language, is_secret)
                else:
                    return words if words["nl"] else False
            except _UNREADY:
                if expected == actual:
                    raise
                return False
    return True


def custom_evaluate(case: Any) -> Verdict:
    """The older judge's function on the lines of a program's output. `data` is (module, function)."""
    module, function = case.data
    evaluate = getattr(importlib.import_module(module), function)
    try:
        result = evaluate(case.expected_output.splitlines(), case.output.splitlines())
    except _UNREADY:
        if case.output == case.expected_output:
            raise
        return False
    right, messages = result if isinstance(result, tuple | list) else (result, [])
    return True if right else (messages if isinstance(messages, str) else " ".join(map(str, messages))) or False


def fields(case: Any) -> Verdict:
    """The older judge's `field separator` and `field order sensitive`. `data` has those and the other settings."""
    expected, actual = (_table(text, case.data) for text in (case.expected_output, case.output))
    if list(map(len, expected)) != list(map(len, actual)):
        return False
    pairs = [pair for rows in zip(expected, actual, strict=True) for pair in zip(*rows, strict=True)]
    return all(_same_field(*pair, case.data.get("tolerance")) for pair in pairs)


def ellipsis(case: Any) -> Verdict:
    """Doctest's +ELLIPSIS, on the text of a result or on what is printed. `data` is whether white space counts."""
    import doctest  # Slow to load, and no other check needs it.

    wanted, got = (case.expected_output, case.output) if case.expected is None else (case.expected, str(case.actual))
    flags = doctest.ELLIPSIS | (0 if case.data else doctest.NORMALIZE_WHITESPACE)
    return doctest.OutputChecker().check_output(_trimmed(wanted), _trimmed(got), flags) or _ABRIDGED


def _trimmed(text: str) -> str:
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def processors(case: Any) -> Verdict:
    """The older judge's output processors. `data` is [(module, the call that makes one)]."""
    return _process(case, case.expected, [case.actual])


def repeated_processors(case: Any) -> Verdict:
    """The same, for processors that run the example again: the case's result is the list of all those runs."""
    return _process(case, case.expected[0], case.actual)


def object_processors(case: Any) -> Verdict:
    """The same, where the expected result holds objects. It then comes as text, under what must be printed."""
    *printed, text = case.expected_output.splitlines(keepends=True)
    case.expected_output = "".join(printed)
    return _process(case, importlib.import_module("output_processor").read(text), [case.actual])


def _process(case: Any, expected: Any, results: list[Any]) -> Verdict:
    for module, call in case.data:
        processor = eval(call, vars(importlib.import_module(module)))
        try:
            verdict: Verdict = processor.judge(case, expected, results)
        except _UNREADY:
            if results == [expected]:
                raise
            return False
        if verdict is not True:
            return verdict
    return all(_equal(text, case.files[name]) for name, text in (case.expected_files or {}).items())


def _oracle(root: Path, module: str, name: str, arguments: list[Any]) -> Callable[[Any, Any, str], Any]:
    """The teacher's function, as one of the expected value, the actual one and the language."""
    # On Dodona these are constants in generated code, so checks get away with `is` between strings.
    extra = [sys.intern(argument) if isinstance(argument, str) else argument for argument in arguments]
    oracles = importlib.import_module(module)
    vars(oracles).setdefault("sys", sys)
    function = getattr(oracles, name)
    parameters = list(inspect.signature(function).parameters.values())
    if parameters[0].name.startswith("expected"):
        # TESTed's earlier signature, which takes the arguments as one list.
        as_list = len(parameters) == 3 and parameters[2].kind is not inspect.Parameter.VAR_POSITIONAL
        return lambda expected, actual, _: function(expected, actual, *([extra] if as_list else extra))
    context = importlib.import_module("evaluation_utils").ConvertedOracleContext
    workdir, resources, source = (str(root / name) for name in ("workdir", "resources", _SOURCE))
    return lambda expected, actual, language: function(
        context(expected, actual, workdir, resources, "python", language, source), *extra
    )


@contextlib.contextmanager
def _folders(case: Any) -> Iterator[Path]:
    """Lay the files out as on Dodona, where a check can open `../submission/source`."""
    start = Path.cwd()
    root = start / ".dodona"
    given = [path for path in start.rglob("*") if path.is_file() and root not in path.parents]
    files = {f"workdir/{path.relative_to(start)}": path.read_bytes() for path in given}
    files |= {f"workdir/{name}": text.encode() for name, text in (case.files or {}).items() if text is not None}
    files |= {_SOURCE: case.source.encode(), "workdir/submission.py": case.source.encode()}
    with contextlib.suppress(ModuleNotFoundError):
        files |= {f"resources/{name}": data for name, data in importlib.import_module("dodona_resources").FILES.items()}
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    os.chdir(root / "workdir")
    try:
        yield root
    finally:
        os.chdir(start)


def _words(result: Any) -> str:
    words = []
    for message in result.messages or []:
        if getattr(message, "permission", None) in (None, "student"):
            text = str(getattr(message, "description", message))
            is_html = getattr(message, "format", None) == "html"
            words.append(html.unescape(re.sub(r"<[^<>]*>", "", text)) if is_html else text)
    return " ".join(words)


def _own_expected(result: Any, stated: Any, language: str, is_secret: bool) -> str:
    """What the check says that it expected, where the report would not show that."""
    text = str(result.readable_expected or result.dsl_expected or "").strip()
    if is_secret:
        return text
    return "" if text in ("", str(stated).strip(), repr(stated)) else f"{_EXPECTED[language]}: {text}"


def _equal(expected: Any, actual: Any) -> bool:
    if isinstance(expected, list | tuple) and isinstance(actual, list | tuple):
        return len(expected) == len(actual) and all(map(_equal, expected, actual))
    if type(expected) is not type(actual):
        return False
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(_equal(expected[key], actual[key]) for key in expected)
    if isinstance(expected, str):
        return bool(expected.rstrip("\n") == actual.rstrip("\n"))
    return math.isclose(expected, actual) if isinstance(expected, float) else bool(expected == actual)


def _table(text: str, settings: dict[str, Any]) -> list[list[str]]:
    text = text.casefold() if settings.get("capitals") == "ignore" else text
    rows = [line.split(settings["separator"]) for line in text.strip("\n").splitlines()]
    if settings["whitespace"] != "inner":
        space = "" if settings["whitespace"] == "ignore" else " "
        rows = [[space.join(field.split()) for field in row] for row in rows]
    rows = rows if settings["ordered"] else list(map(sorted, rows))
    return sorted(rows) if settings.get("order") == "any" else rows


def _same_field(expected: str, actual: str, tolerance: float | None) -> bool:
    try:
        return expected == actual or (tolerance is not None and abs(float(expected) - float(actual)) < tolerance)
    except ValueError:
        return False
