"""Findings and phrases in Dutch and English. The words are Jinja templates in TOML files:

    findings/<code>.toml   [<cause>] with nl, en, nl_group and en_group; variables: the fields, `line` and `part`
    phrases/<file>.toml    [<name>] with nl and en; its key is "<file>.<name>"

Backticks in a template mark code. A value is always data: its backticks are just characters, its control characters
are shown as escapes, and its line ends do not start a line (loop over a list for that). A field that is missing is
false in an `if`, and an error where it is shown. Such an error gives a plain fallback; GRADER_DEBUG=1 raises it.

Besides Jinja's own filters:

    {{ 4 | plural("element", "elementen") }}    4 elementen; also for a list, by its length
    {{ names | choose("is", "zijn") }}          the word alone
    {{ names | codes }}                         `a`, `b` en `c`; codes("or") gives `a`, `b` of `c`
    {{ lines | listed }}                        3, 5 en 8
    {{ name | code }}                           `name`
    {{ "list" | a_type }}, {{ "list" | types }} een lijst, lijsten
    {{ 0.5 | number }}, {{ 2 | ordinal }}       0,5 and tweede
    {{ message | text }}                        a teacher's {nl: ..., en: ...} in this language
    {{ message | written }}                     the same, with their backticks marking code
    {{ value | short(40) }}                     cut off with …
"""

import os
import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from grader.model.base import Language
from grader.model.result import HINTS, Finding, places
from grader.report import grammar
from grader.report.message import TICK, VALUE_LINE_END, Message, visible

if TYPE_CHECKING:
    import jinja2

__all__ = ["Message", "message", "phrase", "place_in_notebook", "promise", "summary"]

_HERE = Path(__file__).parent
_MAX_VALUE = 2000
_IMMUTABLE = frozenset((str, int, float, bool, type(None), Message))
_LINE_FIELDS = (
    *("line", "lines", "loop", "used", "guard", "defined", "update", "earlier", "end", "inner", "header", "test"),
    "next",
)
"""The fields that hold a line of the student's file, or a list of them."""


def message(finding: Finding, part_name: str | None, language: Language, cells: Sequence[int] = ()) -> Message:
    """What a student reads about the finding. With a notebook's `Result.cells`, a line is given with its cell."""
    if finding.code in HINTS:
        by_kind: dict[str, list[int]] = {}
        for place in places(finding):
            by_kind.setdefault(place.kind, []).append(place.line)
        asked = [
            Finding("wrong-line", lines[0], kind, {"lines": sorted(set(lines)), "later": index > 0})
            for index, (kind, lines) in enumerate(by_kind.items())
        ]
        sentences = [message(each, part_name, language, cells) for each in asked]
        return Message.joined([*sentences, promise(finding, part_name, language, cells)])
    fields = _with_cells({"line": finding.line, **finding.fields}, language, cells)
    steps = [_with_cells(step, language, cells) for step in finding.fields.get("steps", ())]
    did = [phrase(f"step.{step['does']}", language, **step) for step in steps]
    if finding.code == "wrong-line":
        lines = fields.get("lines") or [fields["line"]]
        opening = did or [phrase("step.look", language, lines=lines, later=fields.get("later"))]
        sentences = [*opening, _question(finding.cause, fields, language)]
    else:
        sentences = [_about(replace(finding, fields=fields), part_name, language, language), *did]
        if kind := fields.get("ask"):
            sentences.append(_question(kind, fields, language))
        elif steps:
            sentences.append(phrase("step.compare", language))
    # A later finding can be about another case than the one that the report shows.
    for field in ("other_call", "other_input"):
        if other := finding.fields.get(field):
            sentences.append(phrase(f"report.{field.replace('_', '-')}", language, call=other))
    return Message.joined(sentences)


def promise(hint: Finding, part_name: str | None, language: Language, cells: Sequence[int] = ()) -> Message:
    """What a hint has proved."""
    lines = sorted({line for place in places(hint) for line in place.lines})
    fields = {**hint.fields, **_with_cells({"lines": lines}, language, cells), "changes": len(places(hint))}
    fields["kinds"] = [place.kind for place in places(hint)]
    return _about(replace(hint, cause="default", fields=fields), part_name, language, language)


def _question(kind: str, fields: Mapping[str, object], language: Language) -> Message:
    return _about(Finding("wrong-line", None, _worded(kind), dict(fields)), None, language, language)


def _worded(kind: str) -> str:
    return kind if kind in entries("findings", "wrong-line") else "default"


def place_in_notebook(line: int, cells: Sequence[int]) -> tuple[int, int]:
    """The number of the code cell, and of the line within it."""
    cell = max(bisect_right(cells, line), 1)
    return cell, line - cells[cell - 1] + 1


def _with_cells(fields: Mapping[str, Any], language: Language, cells: Sequence[int]) -> dict[str, Any]:
    def placed(value: Any) -> Any:
        if isinstance(value, list):
            return [placed(item) for item in value]
        if type(value) is not int and not (type(value) is str and value.isdecimal()):
            return value
        cell, line = place_in_notebook(int(value), cells)
        return phrase("report.in-cell", language, line=line, cell=cell)

    return {name: placed(value) if cells and name in _LINE_FIELDS else value for name, value in fields.items()}


def summary(finding: Finding, part_name: str | None, language: Language) -> Message:
    """What completes "14 studenten: ..." in the class overview."""
    if finding.code in (*HINTS, "wrong-line"):
        finding = replace(finding, code="wrong-line", cause=_worded(finding.cause))
    return _about(finding, part_name, language, f"{language}_group")


def phrase(key: str, language: Language, /, **fields: object) -> Message:
    """A label or a refusal. A field may itself be a Message."""
    if _IMMUTABLE.issuperset(map(type, fields.values())):
        return _recurring_phrase(key, language, **fields)
    return _phrase(key, language, fields)


@lru_cache(maxsize=2048, typed=True)
def _recurring_phrase(key: str, language: Language, /, **fields: object) -> Message:
    """A class's pages say the same few things over and over."""
    return _phrase(key, language, fields)


def _phrase(key: str, language: Language, fields: Mapping[str, object]) -> Message:
    file, _, name = key.partition(".")
    try:
        return _fill(entries("phrases", file)[name][language], language, fields)
    except Exception:
        if os.environ.get("GRADER_DEBUG"):
            raise
        return Message(visible(", ".join([key, *(f"{field}: {value}" for field, value in fields.items())])))


def _about(finding: Finding, part_name: str | None, language: Language, form: str) -> Message:
    fields = {"line": finding.line, "part": part_name, **finding.fields}
    try:
        return _fill(entries("findings", finding.code)[finding.cause][form], language, fields)
    except Exception:
        # A stored result may come from another version. The verdict stands without its explanation.
        if os.environ.get("GRADER_DEBUG"):
            raise
        if form != language:
            return phrase("general.unworded-group", language, code=finding.code)
        return phrase("general.unworded", language, code=finding.code, line=finding.line, remark=finding.remark)


@cache
def entries(folder: str, file: str) -> dict[str, dict[str, str]]:
    """The templates in one TOML file."""
    import tomllib

    if not re.fullmatch(r"[\w-]+", file):
        raise KeyError(file)
    return tomllib.loads((_HERE / folder / f"{file}.toml").read_text(encoding="utf-8"))


def _fill(template: str, language: Language, fields: Mapping[str, object]) -> Message:
    values = {name: _as_data(value) for name, value in fields.items()}
    return Message(compiled(template, language).render(values))


def _as_data(value: Any) -> Any:
    """The value without the two characters that only a template may use."""
    match value:
        case None | int() | float():
            return value
        case Message():
            return value.marked()
        case dict():
            return {_as_data(key): _as_data(item) for key, item in value.items()}
        case list() | tuple() | set() | frozenset():
            return (tuple if isinstance(value, tuple) else list)(map(_as_data, value))
    text = str(value)
    marked = TICK in text or VALUE_LINE_END in text
    if marked or isinstance(value, str):
        return text.replace(TICK, visible(TICK)).replace(VALUE_LINE_END, visible(VALUE_LINE_END))
    return value


def _shown(value: object) -> str:
    text = str(value)
    if len(text) > _MAX_VALUE:
        text = text[:_MAX_VALUE] + "…" + TICK * (text.count(TICK, _MAX_VALUE) % 2)
    return visible(text.replace("\n", VALUE_LINE_END), keep=TICK + VALUE_LINE_END)


@cache
def compiled(template: str, language: Language) -> "jinja2.Template":
    return _environment(language).from_string(template.replace("`", TICK))


@cache
def _environment(language: Language) -> "jinja2.Environment":
    import jinja2

    from grader.report.optional_field import OptionalField

    environment = jinja2.Environment(undefined=OptionalField, finalize=_shown, optimized=False)
    environment.filters.update(grammar.filters(language))
    return environment
