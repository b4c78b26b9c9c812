"""Why Python cannot read a line. Its own messages differ by version, so most rules look at the line too."""

import keyword
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from grader.diagnose.rule import first, found, short
from grader.model.observation import SyntaxFault
from grader.model.result import Finding

_STRING_OR_COMMENT = r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|#.*"""


_HEADER = r"(if|elif|else|for|while|def|class|try|except|finally|with)\b"


_OPERATORS = {"=<": "<=", "=>": ">=", "<>": "!=", "=!": "!=", "===": "==", "&&": "and", "||": "or"}


_LOOKALIKES = {"\u00d7": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!=", "\u2212": "-", "\u2013": "-", "²": "** 2"}


@dataclass
class Unreadable:
    fault: SyntaxFault
    text: str

    @cached_property
    def bare(self) -> str:
        """The line without its comment and without what its strings hold."""
        return re.sub(_STRING_OR_COMMENT, lambda match: "''" if match[1] else "", self.text[:500]).strip()

    def says(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.fault.message)

    def finding(self, cause: str, **fields: object) -> Finding:
        return found("syntax-error", cause, self.fault.line, **fields)


Rule = Callable[[Unreadable], Finding | None]


def _said(cause: str, pattern: str) -> Rule:
    """A mistake that Python's message names. The pattern's named groups are the fields."""
    return lambda line: line.finding(cause, **match.groupdict()) if (match := line.says(pattern)) else None


def _written(cause: str, pattern: str) -> Rule:
    """A mistake that shows in the line itself."""
    return lambda line: line.finding(cause, **match.groupdict()) if (match := re.search(pattern, line.bare)) else None


def too_complex(line: Unreadable) -> Finding | None:
    return line.finding("too-complex") if line.fault.kind == "TooComplex" or line.says("^too many") else None


_NEWER_SYNTAX = (
    ("3.11", "except-star", r"^\s*except\s*\*\s*[\w(]"),
    ("3.12", "type-alias", r"^\s*type\s+\w+(?:\[.*\])?\s*=[^=]"),
    ("3.12", "type-parameters", r"^\s*(?:(?:async\s+)?def\s+\w+\[[^\]]+\]\(|class\s+\w+\[[^\]]+\][(:])"),
    ("3.12", "quotes", r"""\b[fF]r?(["'])(?:(?!\1).)*\{(?:(?!\1)[^{}])*\1(?:(?!\1).)*\1[^{}]*\}.*\1"""),
    ("3.12", "backslash", r"""\b[fF]r?["'].*\{[^{}]*["'][^{}]*\\[^{}]*["'][^{}]*\}"""),
    ("3.14", "except-list", r"^\s*except\s+[\w.]+(?:\s*,\s*[A-Z][\w.]*)+\s*:"),
)
"""The version of Python that brought it, its name in the words, and what it looks like."""


def newer_python(line: Unreadable) -> Finding | None:
    running = line.fault.python
    for needs, feature, pattern in _NEWER_SYNTAX if running else ():
        if _minor(running) < _minor(needs) and re.search(pattern, line.text[:200]):
            return line.finding("newer-python", feature=feature, needs=needs, running=running)
    return None


def _minor(version: str) -> int:
    return int(version.split(".")[1])


def strange_character(line: Unreadable) -> Finding | None:
    match = line.says(r"invalid character '(.)'")
    return line.finding("character", character=match[1], instead=_LOOKALIKES.get(match[1])) if match else None


def decimal_comma(line: Unreadable) -> Finding | None:
    match = re.search(r"\b\d{1,20},0\d{1,20}", line.bare) if line.says("leading zeros") else None
    return line.finding("decimal-comma", written=match[0]) if match and "[" not in line.bare else None


def foreign_operator(line: Unreadable) -> Finding | None:
    written = next((operator for operator in _OPERATORS if operator in line.bare), None)
    return line.finding("operator", written=written, instead=_OPERATORS[written]) if written else None


def capital_keyword(line: Unreadable) -> Finding | None:
    match = re.match(r"([A-Z][A-Za-z]+)(?:\s+[\w(\['-]|:$)", line.bare)
    if match and keyword.iskeyword(match[1].lower()):
        return line.finding("capital", written=match[1], instead=match[1].lower())
    return None


def keyword_as_name(line: Unreadable) -> Finding | None:
    match = re.match(r"(\w+)\s*=[^=]", line.bare) or re.match(r"(?:def|for)\s+(\w+)(?:\(| in\b)", line.bare)
    return line.finding("keyword", word=match[1]) if match and keyword.iskeyword(match[1]) else None


def assignment_in_condition(line: Unreadable) -> Finding | None:
    if not re.match(r"(if|elif|while)\b", line.bare):
        return None
    # In a call, `=` names an argument; after the colon, it is a statement of its own.
    condition = re.sub(r"(?<=\w)(?<!if)(?<!while)\([^()]*\)|\[[^\[\]]*\]", "", line.bare).split(":")[0]
    return line.finding("equals") if re.search(r"(?<![=!<>+*/%-])=(?!=)", condition) else None


def missing_colon(line: Unreadable) -> Finding | None:
    match = re.match(_HEADER, line.bare)
    balanced = sum(map(line.bare.count, "([{")) == sum(map(line.bare.count, ")]}"))
    if match and balanced and ":" not in re.sub(r"\[.*\]|\(.*\)|\{.*\}", "", line.bare):
        return line.finding("colon", word=match[1])
    return None


def missing_def(line: Unreadable) -> Finding | None:
    match = re.fullmatch(r"(\w+)\s*\([\w\s,]*\)\s*:", line.bare)
    return line.finding("no-def", name=match[1]) if match and not keyword.iskeyword(match[1]) else None


def stray_branch(line: Unreadable) -> Finding | None:
    match = re.match(r"(else)\s*:|(elif)\b.*:", line.bare)
    at_the_word = line.fault.column == len(line.text) - len(line.text.lstrip()) + 1
    return line.finding("stray-else", word=match[1] or match[2]) if match and at_the_word else None


RULES: tuple[Rule, ...] = (
    too_complex,
    newer_python,
    _written("prompt", r"^(?:>>>|\.\.\.\s+\w)"),
    _written("fence", r"^```"),
    _said("curly-quotes", "invalid character '(?P<character>[\u2018\u2019\u201c\u201d\u201e\u00b4])'"),
    _said("invisible", r"invalid non-printable character (?P<character>U\+\w+)"),
    strange_character,
    _said("tabs", "inconsistent use of tabs"),
    _said("needs-indent", r"expected an indented block(?:.* on line (?P<header>\d+))?"),
    _said("extra-indent", "unexpected indent"),
    _said("uneven-indent", "unindent does not match"),
    _said("print", "Missing parentheses in call to 'print'"),
    _said("open-string", "unterminated (?:triple-quoted )?(?:f-)?string"),
    _said("unclosed", "'(?P<bracket>.)' was never closed"),
    _said("unopened", "^unmatched '(?P<bracket>.)'"),
    _said("mismatched", "closing parenthesis '(?P<closing>.)' does not match opening parenthesis '(?P<bracket>.)'"),
    _said("outside-function", "'(?P<word>return|yield)' outside function"),
    _said("outside-loop", "'(?P<word>break|continue)' (?:outside|not properly in) loop"),
    decimal_comma,
    _said("leading-zero", "leading zeros"),
    _said("number-and-name", "invalid decimal literal"),
    _written("else-if", r"^(?P<written>else\s+if|elseif|elsif)\b"),
    _written("else-condition", r"^else\b\s*[^:\s].*:$"),
    foreign_operator,
    _written("increment", r"^(?P<name>\w+)\s*(?P<sign>[+-])(?P=sign);?$"),
    _written("comment", r"^(?://|/\*)"),
    capital_keyword,
    keyword_as_name,
    assignment_in_condition,
    _written("half-comparison", r"\b(?P<word>and|or)\s*(?P<operator>[<>]=?|[=!]=)"),
    _written("def-brackets", r"^def\s+(?P<name>\w+)\s*:?$"),
    _written("def-name", r"^def\s+(?P<name>\w+(?:[ -]\w+)+)\s*\("),
    _written("def-values", r"^def\s+\w+\s*\((?:[\w\s]+,)*\s*[\d'\[(]"),
    missing_colon,
    missing_def,
    stray_branch,
    _said("assign-target", "cannot assign to"),
    _said("comma", "Perhaps you forgot a comma"),
)


def explain(fault: SyntaxFault, text: str) -> Finding:
    line = Unreadable(fault, text)
    return first(RULES, line) or line.finding("default", message=short(fault.message, 160))
