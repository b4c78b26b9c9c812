"""The `cases` and `hidden` of one part, in either form, as drafts."""

import re
from collections.abc import Iterator

from msgspec.structs import asdict, replace

from grader.exercise import schema, session
from grader.exercise.convert import Located
from grader.exercise.draft import CaseDraft, Stated
from grader.exercise.folder import Folder
from grader.exercise.literals import literal
from grader.model import text
from grader.model.base import Text
from grader.model.suite import Case, CaseKind, Check, Comparison, Expected, ExpectedError, Part
from grader.model.trial import Step, Trial
from grader.verdict.compare.steps import described

_INHERITED = ("compare", "check", "files", "hint")
_TRACEBACK = re.compile(r"^Traceback \((?:most recent call|innermost) last\):? *\n(?:(?:[ \t].*|\.\.\.|)\n)*", re.M)


def words(written: schema.Words | None) -> Text:
    if isinstance(written, dict):
        return {str(language): said for language, said in written.items()}
    return {"nl": written.strip()} if written else {}


def comparison(outer: Comparison, inner: schema.CompareKeys | None) -> Comparison:
    return replace(outer, **{key: v for key, v in asdict(inner).items() if v is not None}) if inner else outer


def from_session(entries: list[session.Entry], kind: CaseKind) -> CaseDraft:
    hint = " ".join(entry.hint for entry in entries if entry.hint)
    trial = Trial(tuple(Step(entry.source) for entry in entries))
    points = [entry.points for entry in entries if entry.points is not None]
    case = Case(kind, trial, (), words(hint), line=entries[0].line, points=sum(points) if points else None)
    return CaseDraft(case, tuple(map(_stated, entries)))


def _stated(entry: session.Entry) -> Stated:
    if entry.text and (traceback := _TRACEBACK.search(entry.text)):
        output = entry.text[: traceback.start()] or None
        return Stated(entry.line, expected=Expected(output=output, raises=_error(entry.text[traceback.end() :])))
    return Stated(entry.line, entry.text, entry.prints)


def _error(written: str) -> ExpectedError:
    kind, _, message = written.strip().partition(":")
    return ExpectedError(kind.rpartition(".")[2].strip() or "Exception", message.removeprefix(" ") or None)


class CaseReader:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.checkers: dict[str, str] = {}

    def read(self, written: schema.Cases, kind: CaseKind, part: Part) -> Iterator[CaseDraft]:
        for item in [written] if isinstance(written, str) else written:
            try:
                if isinstance(item, str):
                    yield from (from_session(group, kind) for group in session.grouped(self._entries(item)))
                else:
                    yield self._long_form(item, kind, part)
            except session.SessionError as error:
                self.folder.wrong(*error.args)

    def check(self, written: str | schema.CheckKeys | None) -> Check | None:
        if written is None:
            return None
        where = written
        if isinstance(written, str):
            file, _, function = written.rpartition(":")
            if not file or not function.strip().isidentifier():
                self.folder.wrong(where, "name the checker as `FILE:FUNCTION`, such as `checks.py:is_right`")
                return None
            located = Located(file)
            located.line = self.folder.converter.line(where) or 1
            written = schema.CheckKeys(file=located, function=function.strip())
        before = len(self.folder.problems)
        for name in (written.file, *written.modules):
            if name not in self.checkers and (source := self.folder.text(name)) is not None:
                self.folder.is_python(source, str(self.folder.path / name))
                self.checkers[name] = source
        if written.file in self.checkers and written.function not in self.checkers[written.file]:
            self.folder.wrong(where, f"`{written.file}` has no function `{written.function}`")
        if literal(written.data) is None:
            self.folder.wrong(where, "the checker's `data` must be a Python literal")
        return Check(written.file, written.function, written.data) if len(self.folder.problems) == before else None

    def _entries(self, written: str) -> list[session.Entry]:
        line = self.folder.converter.line(written) or 1
        if getattr(written, "style", "") == ">":
            raise session.SessionError(line - 1, "after `>`, YAML joins the lines of a session; write `|`")
        return session.entries(written, line)

    def _long_form(self, written: schema.CaseKeys, kind: CaseKind, part: Part) -> CaseDraft:
        line = self.folder.converter.line(written) or 1
        own_keys = any(getattr(written, key) is not None for key in schema.StepKeys.__struct_fields__ if key != "check")
        if own_keys + (written.session is not None) + (written.steps is not None) > 1:
            raise session.SessionError(line, "a case takes `session`, or `steps`, or the keys of one step; not two")
        if written.session is not None and (entries := self._entries(written.session)):
            draft = from_session(entries, kind)
        elif written.session is not None or written.steps == []:
            raise session.SessionError(line, "this case has no steps")
        else:
            steps, stated = zip(*(self._step(step, part) for step in written.steps or [written]), strict=True)
            draft = CaseDraft(Case(kind, Trial(steps), ()), stated)
        contents = {} if isinstance(written.writes, list) else self.folder.files(written.writes)
        last = draft.stated[-1]
        binary = {name: content for name, content in contents.items() if text.is_binary(content)}
        files = {name: described(data) if name in binary else text.decode(data)[0] for name, data in contents.items()}
        trial = replace(
            draft.case.trial,
            stdin=written.stdin,
            files=self.folder.files(written.files),
            collect=tuple(contents or map(self.folder.inner_name, written.writes)),
        )
        case = replace(
            draft.case,
            trial=trial,
            line=line,
            points=draft.case.points if written.points is None else written.points,
            hint=words(written.hint) or draft.case.hint,
            comparison=written.compare and comparison(part.comparison, written.compare),
        )
        stated = (*draft.stated[:-1], replace(last, expected=replace(last.expected, files=files, binary=binary)))
        alternatives = tuple(
            self._long_form(self._inherit(other, written), kind, part) for other in written.alternatives
        )
        return CaseDraft(case, stated, self.check(written.check), alternatives)

    def _inherit(self, other: str | schema.CaseKeys, written: schema.CaseKeys) -> schema.CaseKeys:
        own = schema.CaseKeys(session=other) if isinstance(other, str) else other
        merged = replace(own, **{key: getattr(own, key) or getattr(written, key) for key in _INHERITED})
        if merged.alternatives:
            self.folder.wrong(own, "a case under `or` cannot have an `or` of its own; list them side by side")
        return self.folder.converter.place(merged, self.folder.converter.line(other) or 1)

    def _step(self, written: schema.StepKeys, part: Part) -> tuple[Step, Stated]:
        line = self.folder.converter.line(written) or 1
        if written.call is not None:
            if not session.statements(written.call.strip(), self.folder.converter.line(written.call) or line):
                raise session.SessionError(line, "`call` is empty")
            if written.args is not None:
                raise session.SessionError(line, "`args` is for a program; put a function's arguments in its `call`")
        elif part.kind != "program":
            raise session.SessionError(line, f"this case of `{part.name}` needs a `call`")
        elif written.returns is not None:
            raise session.SessionError(line, "a program returns nothing; use `stdout` or `exit_code`")
        if written.raises is not None and not _error(written.raises).type.isidentifier():
            raise session.SessionError(line, '`raises` starts with a type, as in "ValueError: message"')
        expected = Expected(
            value=None if written.returns is None else literal(written.returns),
            output=written.stdout,
            errors=written.stderr,
            raises=None if written.raises is None else _error(written.raises),
            exit_code=written.exit_code,
            check=self.check(written.check),
        )
        if written.returns is not None and expected.value is None:
            if not re.search(r"[(<]", written.returns):
                raise session.SessionError(line, "`returns` is Python, so text needs its own quotes: \"'text'\"")
            printed = written.stdout.removesuffix("\n") + "\n" if written.stdout else ""
            expected = replace(expected, output=None, session=f"{printed}{written.returns.strip()}\n")
        step = Step(written.call and written.call.strip(), tuple(written.args or ()))
        return step, Stated(line, expected=expected, returns=written.returns)
