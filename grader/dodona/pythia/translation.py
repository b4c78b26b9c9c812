"""The <LANGUAGE> tags of the older judge: replacements that give the suite in another language."""

import ast
import re
from dataclasses import replace

from grader.dodona import snippets
from grader.dodona.draft import DodonaCase, DodonaExercise, DodonaStep, Unsupported
from grader.dodona.languages import MAX_LANGUAGES
from grader.dodona.pythia.files import Tag, attributes

_RULE = re.compile(r"""<(\w++)((?:[^"'<>]|"[^"]*"|'[^']*')*+)>""")
_NAMES = ("function", "class", "method", "token", "property", "attribute", "variable")
_PIECE = r"(?:[^\\()\[\]{}*+?|]|\\\D|\[[^\]]+\])"
# A teacher's pattern runs in the grader's own process, so it gets no repeated groups and few repeats at all.
_SIMPLE = re.compile(rf"(?:{_PIECE}(?:[*+?]\??|\{{\d{{1,2}}(?:,\d{{1,2}})?\}})?|\((?:\?:)?|\)|\|)*+")
_LONGEST_LINE = 500
_GROWTH = 20


class Translation:
    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], str, str]] = []

    def add(self, kind: str, source: str, target: str) -> None:
        word, literal = re.escape(source), target.replace("\\", "\\\\")
        if kind == "regex":
            # Suites write a group as \\1 as well as \1.
            target = re.sub(r"\\\\(?=\d)", r"\\", target)
            repeats = len(re.findall(r"(?<!\\)[*+{]", source))
            if not _SIMPLE.fullmatch(source) or repeats > 2 or len(re.findall(r"[?|]", source)) > 6:
                raise Unsupported("its pattern is too intricate")
            try:
                re.sub(source, target, "")
            except (re.error, IndexError) as error:
                raise Unsupported(str(error)) from None
            self._rules.append((re.compile(source), target, kind))
        elif kind == "kwarg":
            self._rules.append((re.compile(rf"\b{word}(?= *=(?!=))"), literal, kind))
        elif kind == "fixed" or kind in _NAMES:
            self._rules.append((re.compile(word if kind == "fixed" else rf"\b{word}\b"), literal, kind))
        else:
            raise Unsupported("that kind is not known here")

    def text(self, text: str) -> str:
        limit = _GROWTH * len(text) + 1000
        for pattern, target, kind in self._rules:
            if len(target) * len(text) > 10**9:
                return text
            if kind == "regex":
                lines = text.split("\n")
                changed = "\n".join(line if len(line) > _LONGEST_LINE else pattern.sub(target, line) for line in lines)
            else:
                changed = pattern.sub(target, text)
            text = changed if len(changed) <= limit else text
        return text

    def case(self, case: DodonaCase, *, stdin: bool = False) -> DodonaCase:
        return replace(
            case,
            steps=tuple(map(self._step, case.steps)),
            stdin=self._optional(case.stdin) if stdin else case.stdin,
            files={self.text(name): text for name, text in case.files.items()},
            writes={self.text(name): self.text(text) for name, text in case.writes.items()},
        )

    def _step(self, step: DodonaStep) -> DodonaStep:
        return replace(
            step,
            call=step.call and self._python(step.call),
            returns=step.returns and self._python(step.returns),
            stdout=self._optional(step.stdout),
            raises=self._optional(step.raises),
            otherwise=step.otherwise and self._step(step.otherwise),
        )

    def _optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def _python(self, source: str) -> str:
        translated = self.text(source)
        try:
            if translated != source:
                snippets.parse(translated)
        except Unsupported:
            # An apostrophe in the translation broke a string.
            node = snippets.expression(source)
            return repr(self.text(node.value)) if isinstance(node, ast.Constant) and type(node.value) is str else source
        return translated


def translations(tags: list[Tag], name: str, draft: DodonaExercise) -> dict[str, Translation]:
    found: dict[str, Translation] = {}
    for tag in tags:
        if tag.name != "LANGUAGE" or tag.body is None:
            continue
        for language in tag.attributes.get("code", "").lower().split()[:MAX_LANGUAGES]:
            translation = found.setdefault(language, Translation())
            for kind, inside in _RULE.findall(tag.body):
                given = attributes(inside)
                try:
                    if given.get("from") and "to" in given:
                        translation.add(kind.lower(), given["from"], given["to"])
                except Unsupported as error:
                    draft.lose(f"{name}: the translation <{kind} from={given['from']!r}> is left out: {error}.")
    return found
