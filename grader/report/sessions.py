"""An exercise's shown cases as a student would type them: sessions that doctest can run."""

import ast
import builtins

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.model import text as texts
from grader.model.base import Language
from grader.model.suite import Case, Comparison, Expected, Part
from grader.model.trial import Step
from grader.model.values import CONTAINERS, NONE, Tree, Value, parse, show
from grader.report.wording import phrase

_WHOLE = 1_000_000
_MAX_CASES, _MAX_LENGTH = 10, 4000


def examples(part: Part, language: Language, *, doctest: bool) -> list[list[str]]:
    """The lines of each of the first shown cases. With `doctest`, written so that every right answer passes."""
    found = []
    for case in (case for case in part.cases if case.kind == "shown"):
        runs = any(step.source is None for step in case.trial.steps)
        lines = _given(case, language)
        if runs or not doctest:
            for step, expected in zip(case.trial.steps, case.expected, strict=True):
                lines += _as_run(step, expected, language) if step.source is None else _as_typed(step.source, expected)
                lines += _afterwards(expected, part, language)
        else:
            lines += _as_doctest(case, part, language)
        if sum(map(len, lines)) <= _MAX_LENGTH:
            found.append(lines)
        if len(found) == _MAX_CASES:
            break
    if found and any(step.check for case in part.cases if case.kind == "shown" for step in case.expected):
        found[-1] += ["", _say("several", language)]
    return found


def _say(name: str, language: Language, /, **fields: object) -> str:
    return phrase(f"exercise.{name}", language, **fields).bare()


def _quoted(label: str, text: str) -> list[str]:
    return [f"{label}:", *(f"  | {line}".rstrip() for line in text.splitlines())]


def _given(case: Case, language: Language) -> list[str]:
    lines = _quoted(_say("input", language), case.trial.stdin) if case.trial.stdin else []
    for name, content in case.trial.files.items():
        text, _ = texts.decode(content)
        lines += _quoted(_say("file", language, name=name), text[:400] + "…" * (len(text) > 400))
    return lines


def _afterwards(expected: Expected, part: Part, language: Language) -> list[str]:
    lines = [_say("changed", language, value=show(change.after)) for change in expected.changes]
    lines = lines if part.arguments == "compare" else []
    for name, text in expected.files.items():
        lines += _quoted(_say("writes", language, name=name), text)
    return lines


def _as_run(step: Step, expected: Expected, language: Language) -> list[str]:
    lines = [_say("arguments", language, values=" ".join(map(repr, step.argv)))] if step.argv else []
    if expected.output is not None:
        lines += _quoted(_say("output", language), expected.output)
    if expected.errors:
        lines += _quoted("stderr", expected.errors)
    return [*lines, _say("exit-code", language, code=expected.exit_code)] if expected.exit_code else lines


def _as_typed(source: str, expected: Expected) -> list[str]:
    first, *rest = source.split("\n")
    return [f">>> {first}", *(f"... {line}" for line in rest), *_answer(expected)]


def _answer(expected: Expected) -> list[str]:
    if error := expected.raises:
        last = f"{error.type}: {error.message}" if error.message else error.type
        return ["Traceback (most recent call last):", *last.split("\n")]
    value = "" if expected.value in (None, NONE) else show(expected.value, _WHOLE)
    text = (expected.output or "") + value if expected.session is None else expected.session
    return text.removesuffix("\n").split("\n") if text else []


def _as_doctest(case: Case, part: Part, language: Language) -> list[str]:
    comparison = case.comparison or part.comparison
    sources = (step.source or "" for step in case.trial.steps)
    steps = [_exact(*pair, comparison) for pair in zip(sources, case.expected, strict=True)]
    # doctest offers neither input nor files, and knows one right answer. Such a case is there to be read.
    skipped = case.trial.stdin or case.trial.files or case.trial.collect or None in steps
    lines = []
    for step, expected, exact in zip(case.trial.steps, case.expected, steps, strict=True):
        source, answer, flag = exact if exact and not skipped else (step.source or "", _answer(expected), "SKIP")
        first, *rest = source.split("\n")
        lines += [f">>> {first}" + (f"  # doctest: +{flag}" if flag else ""), *(f"... {line}" for line in rest)]
        # A printed line that looks like a prompt would stop doctest from reading the docstring at all.
        lines += [f"| {line}" if _like_prompt(line) else line if line.strip() else "<BLANKLINE>" for line in answer]
        if notes := _afterwards(expected, part, language):
            lines += ["", *notes]
    return lines


def _like_prompt(line: str) -> bool:
    return line.lstrip().startswith((">>>", "..."))


def _exact(source: str, expected: Expected, comparison: Comparison) -> tuple[str, list[str], str] | None:
    """The step, its one right answer as text, and the doctest option that it needs; None where there is no such."""
    answer = _answer(expected)
    if expected.check or any(map(_like_prompt, answer)) or expected.exit_code is not None:
        return None
    if error := expected.raises:
        whole = error.message and comparison.messages == "compare" and hasattr(builtins, error.type)
        return source, answer, "" if whole else "IGNORE_EXCEPTION_DETAIL"
    call = _expression(source)
    if not (expected.output or expected.session):
        if expected.value is None:
            # No result is expected. The assignment keeps doctest from comparing one.
            return f"_ = {source}" if call else source, [], ""
        if _one_text(parse(expected.value), comparison):
            return source, answer, ""
        pair = call and _normalised(call, expected.value, comparison)
        return (pair[0], [pair[1]], "") if pair else None
    rounded = comparison.decimals is not None or comparison.tolerance is not None
    free = rounded or comparison.order == "any" or "ignore" in (comparison.capitals, comparison.whitespace)
    if free or not _one_text(parse(expected.value or NONE), comparison):
        return None
    spaced = comparison.whitespace == "collapse" or any("\t" in line or line != line.rstrip() for line in answer)
    return source, answer, "NORMALIZE_WHITESPACE" if spaced else ""


def _one_text(tree: Tree, comparison: Comparison) -> bool:
    """Whether Python writes every right result in the same way."""
    kinds = _kinds(tree)
    if kinds and (comparison.order == "any" or comparison.types != "strict"):
        return False
    return kinds <= {"list", "tuple", "bytes", "bytearray", "object"}


def _normalised(call: str, value: Value, comparison: Comparison) -> tuple[str, str] | None:
    """An expression around the call that is the same for every right result, and what it gives."""
    tree = parse(value)
    kinds = _kinds(tree)
    if kinds == {"float"} and comparison.tolerance is None:
        decimals = 6 if comparison.decimals is None else comparison.decimals
        return f"round({call}, {decimals})", repr(round(float(tree[1]), decimals))
    if tree[0] in ("list", "tuple") and {type(item) for item in tree[1:]} in (set(), {int}, {str}):
        return (
            (f"sorted({call})", repr(sorted(tree[1:])))
            if comparison.order == "any"
            else (f"list({call})", repr(tree[1:]))
        )
    if kinds <= set(CONTAINERS) and comparison.order == "same" and comparison.types == "strict":
        return f"{call} == {show(value, _WHOLE)}", "True"
    return None


def _expression(source: str) -> str | None:
    """The step as something that can stand within a larger expression."""
    try:
        node = parse_or_raise(source, "eval").body
    except UNREADABLE:
        return None
    text = ast.unparse(node)
    return text if isinstance(node, ast.Call | ast.Attribute | ast.Name | ast.Subscript) else f"({text})"


def _kinds(tree: Tree) -> set[str]:
    if type(tree) is not list or tree[0] == "int":
        return set()
    if tree[0] == "object":
        return {"unwritten" if tree[2] is None or tree[3:] not in ([], [["written"]]) else "object"}
    return {tree[0]}.union(*map(_kinds, tree[1:]))
