"""An exercise's folder to an ExerciseDraft, or to all the problems that can be seen without running anything."""

import ast
import builtins
import keyword
import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise import nodes, schema
from grader.exercise.cases import CaseReader, comparison, words
from grader.exercise.draft import CaseDraft, ExerciseDraft, Generator, MistakeDraft, PartDraft
from grader.exercise.folder import NAME, Folder
from grader.exercise.preparation import joined
from grader.model.errors import ExerciseError, Problem
from grader.model.suite import Comparison, Part, PartKind, Suite
from grader.model.trial import Limits
from grader.verdict.scoring import weights

_CONSTRUCTS = ("for", "while", "loop", "recursion")
MAX_MISTAKES = 50
MAX_MESSAGE = 2000


def load(path: Path) -> ExerciseDraft:
    exercise, problems = read(path)
    if problems or exercise is None:
        raise ExerciseError(problems)
    return exercise


def read(path: Path) -> tuple[ExerciseDraft | None, list[Problem]]:
    """The exercise as far as it stands, without its faulty pieces, so that building it can bring out the rest."""
    folder = Folder(path)
    try:
        text = folder.text(NAME)
        node = None if text is None else nodes.compose(text, folder.file)
    except ExerciseError as error:
        return None, list(error.problems)
    if text is not None and node is None:
        folder.wrong(1, "the file is empty; start it with `format: 1`")
    written = None if node is None else folder.converter.convert(node, schema.ExerciseKeys)
    exercise = None if written is None else _ExerciseReader(folder, written).exercise()
    problems = folder.converter.problems + folder.problems
    if exercise is None or (exercise.reference_file and exercise.reference is None):
        return None, problems
    # The round trip turns each text that knows its line into a plain one.
    return msgspec.convert(msgspec.to_builtins(exercise, enc_hook=str, builtin_types=[bytes]), ExerciseDraft), problems


class _ExerciseReader:
    def __init__(self, folder: Folder, written: schema.ExerciseKeys) -> None:
        self.folder = folder
        self.written = written
        self.name = os.fsencode(os.path.basename(os.path.abspath(folder.path))).decode(errors="replace")
        self.cases = CaseReader(folder)
        self.reference = folder.text(written.reference) if written.reference else None
        self.reference_file = str(folder.path / written.reference) if written.reference else None

    def exercise(self) -> ExerciseDraft:
        written, folder = self.written, self.folder
        parts = [self._part(name, "function", part) for name, part in written.functions.items()]
        parts += [self._part(name, "class", part) for name, part in written.classes.items()]
        if written.program:
            parts.append(self._part(written.program.name or self.name, "program", written.program))
        if not parts:
            folder.lacks(1, "there is nothing to grade; add `functions`, `classes` or `program`")
        elif not any(draft.part.points for draft in parts):
            folder.wrong(parts[0].line, "no part is worth any points")
        for index, draft in enumerate(parts):
            if any(draft.part.name == earlier.part.name for earlier in parts[:index]):
                folder.wrong(draft.line, f"two parts are called `{draft.part.name}`; a program takes a `name`")
        has_setup = folder.is_python(written.setup, folder.file, folder.converter.line(written.setup) or 1)
        statements = (
            words(written.statement) if isinstance(written.statement, dict) else {"nl": written.statement or ""}
        )
        statements = {language: name for language, name in statements.items() if name}
        suite = Suite(
            name=self.name,
            title=words(written.title or self.name),
            parts=(),
            names=self._names(),
            statement={language: folder.text(name) or "" for language, name in statements.items()},
            starter=folder.text(written.starter) if written.starter else None,
            setup=written.setup if has_setup else "",
            files=folder.files(written.files),
            checkers=self.cases.checkers,
            limits=Limits(written.limits.seconds, written.limits.memory_mb),
            total_seconds=written.limits.total_seconds,
            hints=written.hints,
            fresh=written.fresh,
            libraries=self._libraries(),
        )
        paths = {language: str(folder.path / name) for language, name in statements.items()}
        return ExerciseDraft(folder.file, suite, tuple(parts), self.reference, self.reference_file, paths, folder.read)

    def _libraries(self) -> tuple[str, ...]:
        wrong = [name for name in self.written.libraries if not all(map(str.isidentifier, name.split(".")))]
        for name in wrong:
            self.folder.wrong(name, f"`{name}` cannot be imported; write the name after `import`, such as `sklearn`")
        return tuple(name for name in self.written.libraries if name not in wrong)

    def _names(self) -> dict[str, tuple[str, ...]]:
        parts = {**self.written.functions, **self.written.classes}
        names = {name: tuple(part.aliases) for name, part in parts.items()}
        for name, more in self.written.aliases.items():
            names[name] = (*names.get(name, ()), *more)
        for name, aliases in names.items():
            for piece in (*(name.split(".", 1) if name not in parts else [name]), *aliases):
                if not piece.isidentifier() or keyword.iskeyword(piece):
                    self.folder.wrong(name, f"`{piece}` is no Python name; write the name alone, without brackets")
            for alias in aliases:
                if alias != name and alias in parts and "." not in name:
                    self.folder.wrong(alias, f"`{alias}` is a part itself, so it cannot be an alias of `{name}`")
        return names

    def _part(self, name: str, kind: PartKind, written: schema.PartKeys) -> PartDraft:
        exercise, folder = self.written, self.folder
        line = folder.converter.line(name) or folder.converter.line(written)
        parameters = self._parameters(name) if kind != "program" else []
        part = Part(
            name=name,
            kind=kind,
            cases=(),
            scoring=written.scoring or exercise.scoring,
            arguments=written.arguments,
            comparison=comparison(comparison(Comparison(), exercise.compare), written.compare),
            seconds=(written.limits or exercise.limits).seconds,
            forbid=self._rules(exercise.forbid + written.forbid, own_names=False),
            require=self._rules(exercise.require + written.require, own_names=True),
            file=written.file,
            parameters=tuple(
                [parameter.arg for parameter in parameters] or (written.generate and written.generate.args) or ()
            ),
        )
        before = len(folder.problems)
        cases = self._cases(written, part)
        for method, keys in written.methods.items() if isinstance(written, schema.ClassKeys) else ():
            cases += self._method(method, keys, part)
        cases.sort(key=lambda draft: draft.case.kind == "hidden")
        part = replace(part, points=round(self._points(written.points, cases, bool(written.generate), name), 2))
        if not cases and not written.generate and len(folder.problems) == before:
            folder.lacks(line, f"`{name}` has no cases; add `cases`, `hidden` or `generate`")
        if both := set(part.forbid) & set(part.require):
            folder.wrong(line, f"`{min(both)}` is both forbidden and required for `{name}`")
        if written.arguments and kind != "function":
            folder.wrong(line, f"`arguments` is for functions; in a case of `{name}`, add a step that shows the value")
        check = self.cases.check(written.check)
        if not exercise.reference:
            if written.arguments == "compare":
                folder.lacks(line, "`arguments: compare` needs a `reference`")
            for draft in cases:
                self._needs_no_reference(draft, judged=bool(check or written.prints))
        before = len(folder.problems)
        generator = self._generator(written.generate, part, parameters) if written.generate else None
        if len(folder.problems) > before or not (exercise.reference and generator and generator.strategies):
            generator = None
        files = folder.files(written.files)
        raises, mistakes = tuple(written.raises), tuple(self._mistakes(written.mistakes))
        return PartDraft(part, line, tuple(cases), generator, written.prints, raises, check, files, mistakes)

    def _mistakes(self, listed: list[schema.MistakeKeys]) -> Iterator[MistakeDraft]:
        folder = self.folder
        if len(listed) > MAX_MISTAKES:
            folder.wrong(listed[MAX_MISTAKES], f"a part can have at most {MAX_MISTAKES} `mistakes`")
        for written in listed[:MAX_MISTAKES]:
            code, message, summary = self._code(written.code), words(written.message), words(written.summary)
            texts = [*message.values(), *summary.values()]
            if not message or not all(0 < len(text.strip()) <= MAX_MESSAGE for text in texts):
                folder.wrong(written, f"a mistake's `message` and `summary` take 1 to {MAX_MESSAGE:,} characters")
            elif code is not None:
                yield MistakeDraft(folder.converter.line(written), code, message, summary)

    def _code(self, written: str | schema.FromFile) -> str | None:
        folder = self.folder
        if isinstance(written, schema.FromFile):
            code = folder.text(written.path)
            return code if code is not None and folder.is_python(code, str(folder.path / written.path)) else None
        if re.fullmatch(r"[\w./\\-]+\.py", written):
            folder.wrong(written, f"`code` is Python itself; for a file, write `code: {{from: {written}}}`")
            return None
        return written if folder.is_python(written, folder.file, folder.converter.line(written) or 1) else None

    def _cases(self, written: schema.PartKeys | schema.MethodKeys, part: Part) -> list[CaseDraft]:
        exercise = self.written
        names = {*exercise.functions, *exercise.classes, *exercise.aliases}
        shown, hidden = self.cases.read(written.cases, "shown", part), self.cases.read(written.hidden, "hidden", part)
        return [*joined(shown, exercise.setup, names), *joined(hidden, exercise.setup, names)]

    def _method(self, name: str, written: schema.MethodKeys, part: Part) -> list[CaseDraft]:
        """Its cases, each with its share of the method's points."""
        before = len(self.folder.problems)
        cases = self._cases(written, part)
        if not cases and len(self.folder.problems) == before:
            self.folder.lacks(name, f"`{name}` has no cases; add `cases` or `hidden`")
        shares = weights([draft.case for draft in cases], self._points(written.points, cases, False, name))
        return [replace(d, case=replace(d.case, points=share)) for d, share in zip(cases, shares, strict=True)]

    def _points(self, stated: float | None, cases: list[CaseDraft], generates: bool, name: str) -> float:
        """By default those of its methods and cases, and 1 for all cases that have none of their own."""
        given = round(sum(draft.case.points or 0 for draft in cases), 6)
        has_others = generates or not cases or any(draft.case.points is None for draft in cases)
        if stated is None:
            return given + has_others
        if stated < given or (stated > given and not has_others):
            message = f"`{name}` has `points: {stated:g}`, but what is in it adds up to {given:g}; leave that key out"
            self.folder.wrong(name, message)
        return stated

    def _needs_no_reference(self, draft: CaseDraft, *, judged: bool) -> None:
        states = any(s.text or s.prints or msgspec.to_builtins(s.expected, enc_hook=str) for s in draft.stated)
        if not (states or judged or draft.check):
            mend = "write it (`None` where there is none), or add a `reference`"
            self.folder.lacks(draft.case.line, f"this case states no result; {mend}")
        elif draft.case.trial.collect and not draft.stated[-1].expected.files and not (judged or draft.check):
            self.folder.lacks(draft.case.line, "`writes` without the files' text needs a `reference`")

    def _rules(self, rules: list[str], *, own_names: bool) -> tuple[str, ...]:
        tidy = [" ".join(rule.split()).removesuffix("()") for rule in rules]
        for written, rule in zip(rules, tidy, strict=True):
            known = rule in _CONSTRUCTS or re.fullmatch(r"\.\w+|import \w+(\.\w+)*", rule) or rule in vars(builtins)
            if not known and not (own_names and rule.isidentifier() and not keyword.iskeyword(rule)):
                forms = f'a built-in, a .method, "import NAME", {", ".join(_CONSTRUCTS)}'
                mend = f"a method is written `.{rule}`" if hasattr([], rule) or hasattr("", rule) else f"write {forms}"
                self.folder.wrong(written, f"`{rule}` is no rule; {mend}")
        return tuple(dict.fromkeys(tidy))

    def _parameters(self, name: str) -> list[ast.arg]:
        """Those that the reference's function, or its class's `__init__`, cannot do without."""
        names = (name, *{**self.written.functions, **self.written.classes}[name].aliases)
        try:
            body = parse_or_raise(self.reference or "").body
        except UNREADABLE:
            return []  # Reported when the reference is run, which may be under a newer Python.
        for node in reversed(body):
            if isinstance(node, ast.ClassDef) and node.name in names:
                methods = [m for m in node.body if isinstance(m, ast.FunctionDef) and m.name == "__init__"]
                return _required(methods[-1].args)[1:] if methods else []
            if isinstance(node, ast.FunctionDef) and node.name in names:
                return _required(node.args)
        return []

    def _generator(self, written: schema.GenerateKeys, part: Part, parameters: list[ast.arg]) -> Generator:
        folder = self.folder
        line = folder.converter.line(written)
        strategies = written.args or {p.arg: ast.unparse(p.annotation) for p in parameters if p.annotation}
        if not self.written.reference:
            folder.lacks(line, "`generate` needs a `reference` for its results")
        elif not written.args and self.reference is not None and len(strategies) < max(len(parameters), 1):
            folder.lacks(
                line, f"`generate` needs `args`, or a type on each parameter of `{part.name}` in the reference"
            )
        if part.kind == "program" and written.stdin is None and not (written.argv or written.files or written.session):
            folder.lacks(line, "a program's `generate` needs `stdin`, `argv` or `files`, with `{name}` for each value")
        if part.kind == "class" and written.session is None:
            folder.lacks(line, "a class's `generate` needs a `session`, with `{name}` for each value")
        for name, strategy in (written.args or {}).items():
            if not name.isidentifier():
                folder.wrong(name, f"`{name}` is no name; between {{ }} a comma ends the value, so put that in quotes")
            else:
                folder.is_python(f"({strategy}\n)", folder.file, folder.converter.line(strategy) or 1)
        return Generator(
            line=line,
            count=written.count,
            strategies=strategies,
            lines={name: folder.converter.line(name) or line for name in strategies},
            annotated=not written.args,
            session=written.session,
            stdin=written.stdin,
            argv=tuple(written.argv),
            files={folder.inner_name(name): text for name, text in written.files.items()},
            writes=tuple(map(folder.inner_name, written.writes)),
        )


def _required(arguments: ast.arguments) -> list[ast.arg]:
    positional = arguments.posonlyargs + arguments.args
    return positional[: len(positional) - len(arguments.defaults)]
