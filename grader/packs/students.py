"""The pack that students get: the suite without its hidden cases, and without all that only those use."""

import ast
from collections.abc import Iterable
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.code.scopes import CallGraph
from grader.exercise.pack import dump
from grader.model.base import LANGUAGES, Text, in_language
from grader.model.errors import ExerciseError, Problem
from grader.model.suite import Case, Check, Part, Suite
from grader.model.text import decode
from grader.report.wording import phrase


def pack(suite: Suite, reference: str | None = None) -> bytes:
    """The zip. Given the reference's text, it refuses a suite that carries a copy of it."""
    public = without_hidden(suite)
    if reference:
        _refuse_copies(public, reference)
    return dump(public)


def without_hidden(suite: Suite) -> Suite:
    """A part that has only hidden cases is left out, and the title says so: to pass it untried would mislead."""
    parts = [
        replace(part, cases=tuple(_public(case) for case in part.cases if case.kind != "hidden"))
        for part in suite.parts
    ]
    kept = tuple(part for part in parts if part.cases)
    if not kept:
        message = "every case is hidden, so a student pack would check nothing; add `cases` or `generate`"
        raise ExerciseError([Problem("exercise.yaml", None, message)])
    public = replace(suite, parts=kept, checkers=_checkers(suite, kept))
    if left_out := [part.name for part in parts if not part.cases]:
        public = replace(public, title=_with_words(suite.title, " ", "students.left-out", names=left_out))
    if any(case.kind == "hidden" for part in suite.parts for case in part.cases):
        public = replace(public, statement=_with_words(suite.statement, "\n\n", "students.more-cases"))
    return public


def _public(case: Case) -> Case:
    """Line numbers would tell how many hidden cases lie between the shown ones."""
    return replace(case, line=None, alternatives=tuple(map(_public, case.alternatives)))


def _with_words(text: Text, separator: str, key: str, **fields: object) -> Text:
    return {
        language: (in_language(text, language).rstrip() + separator + phrase(key, language, **fields).plain()).lstrip()
        for language in LANGUAGES
    }


def _checks(parts: Iterable[Part]) -> set[Check]:
    cases = (each for part in parts for case in part.cases for each in (case, *case.alternatives))
    return {step.check for case in cases for step in case.expected if step.check}


def _checkers(suite: Suite, kept: Iterable[Part]) -> dict[str, str]:
    """The checkers' files that the pack's cases reach, without the definitions that only hidden cases reach."""
    try:
        trees = {file: parse_or_raise(source) for file, source in suite.checkers.items()}
    except UNREADABLE:
        raise ExerciseError([Problem("exercise.yaml", None, "a checker is not Python")]) from None
    public, everything = _checks(kept), _checks(suite.parts)
    in_data = _in_data(public)
    roots = {check.file for check in public} | {file for file in trees if PurePosixPath(file).stem in in_data}
    files = _imported(roots, trees)
    statements = [node for file in files for node in trees[file].body]
    # A checker may share its file with the reference.
    private = _reached(_named(everything - public) | set(suite.names), statements)
    entries = [node for node in statements if not _defined(node) or not _defined(node) <= private]
    private -= _reached(_named(public).union(*map(_mentioned, entries)), statements)
    for tree in trees.values():
        tree.body = [node for node in tree.body if not _defined(node) or not _defined(node) <= private]
    # Written anew, so that the comments go too.
    return {file: ast.unparse(trees[file]) + "\n" for file in sorted(_imported(roots, trees))}


def _named(checks: set[Check]) -> set[str]:
    return {check.function for check in checks} | _in_data(checks)


def _in_data(checks: set[Check]) -> set[str]:
    """A check's `data` may name the module and the function that do the work, as it does in an imported exercise."""
    return {name for check in checks for name in _mentioned(parse_or_raise(check.data.strip(), "eval"))}


def _imported(files: set[str], trees: dict[str, ast.Module]) -> set[str]:
    while True:
        names = {name for file in files for name in _mentioned(trees[file])}
        if not (more := {file for file in trees if PurePosixPath(file).stem in names} - files):
            return files
        files = files | more


def _reached(names: set[str], statements: list[ast.stmt]) -> set[str]:
    return names | CallGraph(statements, uses=_mentioned).reach(*names)


def _defined(node: ast.stmt) -> set[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.AnnAssign(ast.Name(name)):
            return {name}
        case ast.Assign(targets) if all(isinstance(target, ast.Name) for target in targets):
            return {ast.unparse(target) for target in targets}
    return set()


def _mentioned(tree: ast.AST) -> set[str]:
    """Generously: a name may be an attribute of a module, or be looked up by its text."""
    found = set()
    for node in ast.walk(tree):
        match node:
            case ast.Name(name) | ast.Attribute(_, name) | ast.Constant(str(name)):
                found.add(name)
            case ast.alias(name) | ast.ImportFrom(str(name)):
                found.update(name.split("."))
    return found


def _refuse_copies(suite: Suite, reference: str) -> None:
    cases = [each for part in suite.parts for case in part.cases for each in (case, *case.alternatives)]
    files = suite.files | {name: content for case in cases for name, content in case.trial.files.items()}
    texts = {f"`{name}`": content for name, content in (files | suite.checkers).items()}
    texts |= {"the starter": suite.starter or "", "`setup`": suite.setup}
    solutions = _solutions(reference, suite)
    problems = [
        Problem("exercise.yaml", None, f"{place} holds the reference's solution, and students would get it")
        for place, text in texts.items()
        if solutions & _solutions(text, suite)
    ]
    if problems:
        raise ExerciseError(problems)


def _solutions(source: str | bytes, suite: Suite) -> set[str]:
    """The whole file and each part's definition in it, whatever their layout."""
    try:
        tree = parse_or_raise(source if isinstance(source, str) else decode(source)[0])
    except UNREADABLE:
        return set()
    names = {name for part in suite.parts for name in suite.names_of(part.name)}
    return {ast.dump(node) for node in (tree, *(node for node in tree.body if _defined(node) & names))}
