"""The older judge's doctest form: a Python session with flags and tags."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from typing import Any

from grader.dodona import grouping, languages, snippets
from grader.dodona.draft import AdapterCheck, DodonaCase, DodonaExercise, DodonaStep, Unsupported, as_lines
from grader.dodona.pythia.files import Settings, Tag, tag_at, text_of
from grader.dodona.pythia.processors import Processing, processing
from grader.dodona.pythia.translation import Translation, translations
from grader.dodona.source import Activity, working_name
from grader.exercise.literals import literal

_PROMPT = re.compile(r"( *)>>>(?: (.*)|(?=\S)(?!>)(.*)|)")
_DIRECTIVE = re.compile(r"#\s*doctest:([^\n'\"]*)$", re.MULTILINE)
_FLAG = re.compile(r"(?<![-\w])\w+")
_FLAGS = {"STDOUT", "RETURN", "REPR", "NEWCONTEXT", "NOEXEC", "NOSHOW", "SKIP", "NORMALIZE_WHITESPACE"}
_FLAGS |= {"CLEARSTICKY", "NOSTICKY", "ELLIPSIS"}
_NO_LITERAL = re.compile(r"NotImplemented|Ellipsis|<class '\w+'>")
_EXCEPTION = re.compile(r"(?:\w+\.)*+(\w+)(:.*)?", re.DOTALL)


@dataclass
class _WrittenExample:
    line: int
    source: str
    flags: set[str]
    tags: list[Tag] = field(default_factory=list)
    want: list[str] = field(default_factory=list)


def is_session(lines: list[str]) -> bool:
    return any(line.lstrip().startswith(">>>") for line in lines)


def read(
    lines: list[str], settings: Settings, name: str, activity: Activity, draft: DodonaExercise
) -> list[DodonaCase]:
    examples, leading = _examples(lines)
    tags = [*settings.tags, *leading]
    words = translations(tags + [tag for example in examples for tag in example.tags], name, draft)
    session = _Session(settings, name, activity, draft)
    session.define(tags)
    selected: list[tuple[grouping.DoctestExample, str]] = []
    for example, selector in _with_selectors(examples):
        try:
            selected += [(converted, selector) for converted in session.convert(example)]
        except Unsupported as error:
            draft.lose(f"{name}, line {example.line} is left out: {error}.")
    named = [language for _, selector in selected for language in selector.lstrip("!").split()]
    versions = {
        "" if language == "notdetected" else language: _version(selected, language, words.get(language), draft)
        for language in list(dict.fromkeys(["notdetected", *words, *named]))[: languages.MAX_LANGUAGES]
    }
    return languages.combine(versions, draft)


def _with_selectors(examples: list[_WrittenExample]) -> Iterator[tuple[_WrittenExample, str]]:
    """A selector names the languages that an example is for or, after `!`, those that it is not for."""
    sticky = ""
    for example in examples:
        selector = sticky
        for tag in example.tags:
            if tag.name == "LANGUAGE" and tag.body is None:
                selector = tag.attributes.get("code", "").lower().strip()
                sticky = selector if "sticky" in tag.attributes else sticky
        yield example, selector


def _version(
    selected: list[tuple[grouping.DoctestExample, str]],
    language: str,
    translation: Translation | None,
    draft: DodonaExercise,
) -> list[DodonaCase]:
    """The cases in one language. An example with a bare `!` is not translated."""
    own = [(example, selector) for example, selector in selected if _selects(selector, language)]
    cases = grouping.cases([example for example, _ in own], together=draft.together)
    if translation is None or all(selector == "!" for _, selector in own):
        return cases
    fixed = {example.case.steps[0] for example, selector in own if selector == "!"}
    return [case if fixed.issuperset(case.steps) else translation.case(case) for case in cases]


def _selects(selector: str, language: str) -> bool:
    return not selector or (language in selector.lstrip("!").split()) != selector.startswith("!")


def _examples(lines: list[str]) -> tuple[list[_WrittenExample], list[Tag]]:
    examples: list[_WrittenExample] = []
    leading: list[Tag] = []
    index, margin = 0, ""
    while index < len(lines):
        if found := tag_at(lines, index):
            (examples[-1].tags if examples else leading).append(found[0])
            index = found[1]
            continue
        line = lines[index]
        index += 1
        if prompt := _PROMPT.fullmatch(line):
            margin, first, source = prompt[1], index, [(prompt[2] or prompt[3] or "").lstrip()]
            while index < len(lines) and _continues(lines[index].removeprefix(margin), source):
                source.append(lines[index].removeprefix(margin)[4:])
                index += 1
            text = "\n".join(source)
            flags = {flag for flags in _DIRECTIVE.findall(text) for flag in _FLAG.findall(flags.upper())}
            examples.append(_WrittenExample(first, _DIRECTIVE.sub("", text).rstrip(), flags))
        elif examples:
            examples[-1].want.append(line.removeprefix(margin))
    return examples, leading


def _continues(line: str, source: list[str]) -> bool:
    """Printed text may start with dots too, so a whole expression takes no next line."""
    return (line == "..." or line.startswith("... ")) and (len(source) > 1 or snippets.expression(source[0]) is None)


class _Session:
    """Converts the examples in order, since definitions, files and sticky processors last."""

    def __init__(self, settings: Settings, name: str, activity: Activity, draft: DodonaExercise) -> None:
        self.name = name
        self.activity = activity
        self.draft = draft
        self.channels = set(settings.get("used output channel", "return").upper().replace(",", " ").split())
        self.definitions: list[str] = []
        self.unused: list[str] = []
        """Definitions that no example has called yet."""
        self.sticky: list[str] = []
        self.files: dict[str, str] = {}

    def define(self, tags: list[Tag]) -> None:
        for tag in tags:
            if tag.name == "NAMESPACE":
                self.draft.lose(f"{self.name}: <NAMESPACE> is left out; `require` can say which calls must be made.")
            elif tag.name == "DEFINITION" and tag.body:
                source = textwrap.dedent(tag.body)
                binds = snippets.names(source).binds
                self.definitions = [known for known in self.definitions if not snippets.names(known).binds <= binds]
                self.definitions.append(source)
                self.unused.append(source)

    def convert(self, example: _WrittenExample) -> list[grouping.DoctestExample]:
        self.define(example.tags)
        for flag in sorted(example.flags - _FLAGS):
            self.draft.lose(f"{self.name}: the flag +{flag} has no counterpart, and is ignored.")
        asked = self._processing(example)
        writes = self._files(example, asked)
        if example.flags & {"NOEXEC", "SKIP"}:
            self.draft.remark(f"{self.name}: examples that Dodona shows but does not run are left out.")
            return []
        if not snippets.parse(example.source).body:
            return []
        step = self._step(example, asked)
        names = snippets.names(example.source)
        files = {name: text for name, text in self.files.items() if name in names.texts}
        files |= {name: self.files[name] for name in map(_file_name, example.tags) if name in self.files}
        hidden = "NOSHOW" in example.flags and not step.silent
        case = DodonaCase((step,), files=files, writes=writes, compare=_compare(step, example, asked), hidden=hidden)
        helpers = [source for source in self.unused if snippets.names(source).binds.intersection(names.reads)]
        self.unused = [source for source in self.unused if source not in helpers]
        return [
            *(
                grouping.DoctestExample(DodonaCase((DodonaStep(source),)))
                for helper in helpers
                for source in _without_processors(helper)
            ),
            grouping.DoctestExample(case, opens="NEWCONTEXT" in example.flags),
        ]

    def _processing(self, example: _WrittenExample) -> Processing:
        if "CLEARSTICKY" in example.flags:
            self.sticky = []
        own = [tag for tag in example.tags if tag.name == "OUTPUTPROCESSOR" and tag.body]
        calls = [] if "NOSTICKY" in example.flags else list(self.sticky)
        calls += [textwrap.dedent(tag.body or "") for tag in own]
        self.sticky += [textwrap.dedent(tag.body or "") for tag in own if "sticky" in tag.attributes]
        return processing(list(dict.fromkeys(calls)), self.definitions, self.name, self.draft)

    def _files(self, example: _WrittenExample, asked: Processing) -> dict[str, str]:
        """Keep the files that the example is given, and return those that it must write."""
        memory = {}
        for tag in example.tags:
            if not (name := _file_name(tag)):
                continue
            place = tag.attributes.get("src", "")
            if place == "memory":
                memory[name] = tag.body or ""
            elif tag.body is not None:
                self.files[working_name(name)] = tag.body
            elif not self.activity.has(f"workdir/{name}"):
                self._fetch(working_name(name), place or name, tag.attributes.get("href") or name)
        return {
            working_name(name): memory[name] if name in memory else self.activity.text(f"workdir/{model}")
            for name, model in asked.files.items()
        }

    def _fetch(self, name: str, place: str, link: str) -> None:
        places = [f"workdir/{place}", f"workdir/{PurePosixPath(place).name}", f"evaluation/{name}"]
        if not (known := next(filter(self.activity.has, [*places, f"description/{link}"]), None)):
            if name not in self.files:
                self.draft.remark(f"{self.name} names the file {name}, which is not in the exercise.")
        elif (text := self.activity.text(known)).encode(errors="replace") == self.activity.read(known):
            self.files[name] = text
        else:
            # A case holds plain text only, and these bytes would not survive that.
            self.draft.files[name] = known

    def _step(self, example: _WrittenExample, asked: Processing) -> DodonaStep:
        channels = example.flags & {"STDOUT", "RETURN"} or self.channels
        want = _wanted(example.want, across_gaps="STDOUT" in channels)
        is_abridged = "ELLIPSIS" in example.flags and any("..." in line for line in want)
        if want and want[0].startswith("Traceback ("):
            raised = _raised(want)
            return DodonaStep(example.source, raises=self._without_dots(raised, example) if is_abridged else raised)
        if is_abridged:
            return _abridged(example, want, channels, asked)
        if asked.real and "STDOUT" not in channels and len(want) == 1 and re.fullmatch(r"-?\d+", want[0].strip()):
            want = [f"{want[0].strip()}.0"]
        return _whole(example, want, channels, asked)

    def _without_dots(self, raised: str, example: _WrittenExample) -> str:
        """No check gets to see an exception, so a message with dots in it cannot be compared."""
        kind, _, message = raised.partition(":")
        if "..." in message and message.strip() != "...":
            self.draft.lose(f"{self.name}, line {example.line}: any message of the `{kind}` passes.")
        return kind if "..." in message else raised


def _whole(example: _WrittenExample, want: list[str], channels: set[str], asked: Processing) -> DodonaStep:
    source, text = example.source, "\n".join(want)
    node = snippets.expression(source)
    if node is None:
        return DodonaStep(source, stdout=as_lines(text) or None)
    has_result = _gives_a_result(source, channels)
    if "REPR" in example.flags or (_NO_LITERAL.fullmatch(text) and has_result and not asked.text):
        return DodonaStep(f"repr({ast.unparse(node)})", returns=repr(text))
    if "STDOUT" in channels and "RETURN" in channels:
        step = _returning_and_printing(source, want)
    elif not has_result:
        step = DodonaStep(source, returns="None", stdout=text_of(want))
    else:
        step = _returning(source, want, as_text=asked.text or "RETURN" in example.flags)
    return _with_processors(step, node, asked)


def _abridged(example: _WrittenExample, want: list[str], channels: set[str], asked: Processing) -> DodonaStep:
    """Under +ELLIPSIS, `...` stands for any text, so a result is compared by its text."""
    check = AdapterCheck("ellipsis", repr("NORMALIZE_WHITESPACE" not in example.flags))
    printing = DodonaStep(example.source, stdout=text_of(want), check=check)
    node, text = snippets.expression(example.source), "\n".join(want)
    if node is None or not _gives_a_result(example.source, channels):
        return printing
    starts_as_value = re.match(r"""[-\d'"(\[{<]|[\w.]+\(""", text)
    as_text = "str" if (asked.text and text[0] not in "'\"") or not starts_as_value else "repr"
    step = DodonaStep(f"{as_text}({ast.unparse(node)})", returns=repr(text), check=check)
    # Text that is no value is a string without its quotes, or printed text without its flag.
    return step if starts_as_value else replace(step, otherwise=printing)


def _with_processors(step: DodonaStep, node: ast.expr, asked: Processing) -> DodonaStep:
    if step.returns and literal(step.returns) is None and (asked.custom or _has_no_order(step.returns)):
        # As text, a set of objects would have to come in the suite's order.
        custom = asked.custom or [("output_processor", f"OutputProcessor(precision={asked.decimals})")]
        return replace(step, check=AdapterCheck("object_processors", repr(custom)), otherwise=None)
    if not asked.custom:
        return step
    if asked.repeats and step.returns and not step.stdout:
        repeated = f"[{ast.unparse(node)} for _ in range({asked.repeats + 1})]"
        step = DodonaStep(repeated, returns=f"[{step.returns}]")
        return replace(step, check=AdapterCheck("repeated_processors", repr(asked.custom)))
    return replace(step, check=AdapterCheck("processors", repr(asked.custom)), otherwise=None)


def _compare(step: DodonaStep, example: _WrittenExample, asked: Processing) -> dict[str, Any]:
    compare: dict[str, Any] = {}
    if step.stdout:
        compare["whitespace"] = "collapse" if "NORMALIZE_WHITESPACE" in example.flags else "trailing"
    if step.returns and snippets.has_float(step.returns):
        compare["decimals"] = asked.decimals
    return compare


def _gives_a_result(source: str, channels: set[str]) -> bool:
    return "STDOUT" not in channels and snippets.names(source).calls[:1] != ("print",)


def _has_no_order(result: str) -> bool:
    return any(isinstance(node, ast.Set | ast.Dict) for node in ast.walk(snippets.parse(result)))


def _file_name(tag: Tag) -> str:
    return tag.attributes.get("name", "") if tag.name == "FILE" else ""


def _without_processors(source: str) -> list[str]:
    statements = [ast.unparse(statement) for statement in snippets.parse(source).body]
    return [statement for statement in statements if "OutputProcessor" not in snippets.names(statement).reads]


def _wanted(lines: list[str], *, across_gaps: bool) -> list[str]:
    """As in doctest, an empty line ends it; but teachers paste printed text with empty lines in it too."""
    gap = next((index for index, line in enumerate(lines) if not line.strip()), len(lines))
    rest = [line for line in lines[gap:] if line.strip()]
    if across_gaps and not all(re.match(r"# \w", line) for line in rest):
        gap = max(index for index, line in enumerate(lines) if line.strip()) + 1
    return ["" if line.strip() == "<BLANKLINE>" else line for line in lines[:gap]]


def _raised(want: list[str]) -> str:
    first = next((index for index, line in enumerate(want) if index and re.match(r"\w", line)), len(want))
    if not (found := _EXCEPTION.fullmatch("\n".join(want[first:]).rstrip())):
        raise Unsupported("its traceback names no exception")
    return found[1] + (found[2] or "").removesuffix(":")


def _returning_and_printing(source: str, want: list[str]) -> DodonaStep:
    """Suites put the result on the first line, and the judge's manual puts it on the last."""
    readings = [(want[0], want[1:]), (want[-1], want[:-1])] if want else []
    if want[-1:] == ["None"]:
        readings.reverse()
    for result, printed in readings:
        if (node := snippets.expression(result)) and (snippets.is_literal(node) or _looks_like_a_value(node)):
            return DodonaStep(source, returns=result.strip(), stdout=text_of(printed))
    return DodonaStep(source, returns="None", stdout=text_of(want))


def _returning(source: str, want: list[str], *, as_text: bool) -> DodonaStep:
    text = "\n".join(want)
    if not want:
        return DodonaStep(source, returns="None")
    node = snippets.expression(text)
    if node and not as_text and any(getattr(inner, "value", None) is Ellipsis for inner in ast.walk(node)):
        raise Unsupported("`...` stands for a piece of its result, without +ELLIPSIS")
    if node is not None and snippets.is_literal(node):
        plain = DodonaStep(source, returns=text.strip() if len(want) == 1 else ast.unparse(node))
        is_string = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return replace(plain, otherwise=DodonaStep(source, returns=repr(text))) if as_text and not is_string else plain
    if node is not None and not as_text and _looks_like_a_value(node):
        # It is compared with a `repr`, which may have the suite's spacing or the usual one.
        usual = DodonaStep(source, returns=ast.unparse(node))
        as_written = len(want) == 1 and text.strip() != usual.returns and literal(text) is None
        return replace(usual, otherwise=DodonaStep(source, returns=text.strip())) if as_written else usual
    # It is no value: a string without its quotes, or printed text without its flag.
    other = (
        DodonaStep(source, returns=repr(text + "\n"))
        if as_text
        else DodonaStep(source, returns="None", stdout=text_of(want))
    )
    return DodonaStep(source, returns=repr(text), otherwise=other)


def _looks_like_a_value(node: ast.expr) -> bool:
    """`Fraction(1, 2)`, `[inf, 0.5]` and the like."""
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if isinstance(node, ast.Name):
        return node.id in ("inf", "nan")
    return isinstance(node, ast.Call | ast.List | ast.Dict | ast.Set) or (
        isinstance(node, ast.Tuple) and any(isinstance(item, ast.Call) for item in node.elts)
    )
