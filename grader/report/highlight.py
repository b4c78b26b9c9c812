"""Python as coloured HTML, a line at a time."""

import builtins
import keyword
from functools import cache

from markupsafe import Markup, escape
from pygments import token
from pygments.lexer import include, inherit
from pygments.lexers.python import PythonLexer

from grader.report.message import visible

# The classes that the style sheets colour.
_CLASSES = {
    token.Comment: "comment",
    token.String: "string",
    token.Number: "number",
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
    token.Name.Builtin: "name",
    token.Name.Function: "name",
    token.Name.Class: "name",
}
_MARKS = {name: chr(code) for code, name in enumerate(dict.fromkeys(_CLASSES.values()), 1)}
_END = "\0"
_SPECIAL = (*keyword.kwlist, *keyword.softkwlist, *dir(builtins), "self", "cls", "lazy", "type")
_PLAIN_NAME = rf"""(?!(?:{"|".join(filter(str.islower, _SPECIAL))})\b)[a-z]\w*+(?!["'])"""
# Pygments knows a docstring and a soft keyword by the start of their line.
_INDENT = r"""\n++ *+(?=\w)(?!match|case|type|lazy|\w\w?["'])"""
_PLAIN = rf"(?:[][(){{}},:;=+*/%<>-]|(?<=\S) +|\.(?=[a-z])|{_INDENT}|{_PLAIN_NAME})+"


class _Lexer(PythonLexer):
    """Pygments tries some fifty rules on each word, space and bracket.

    Here a whole stretch without colour is one token, and the rules that match most often come first.
    """

    tokens = {"root": [(_PLAIN, token.Text), include("keywords"), include("numbers"), include("builtins"), inherit]}


_LEXER = _Lexer()


def highlight(source: str) -> list[Markup]:
    """One piece of HTML for each line of the source. Broken code gets colours too."""
    if not source.replace("\n", "").isprintable():
        source = visible(source, keep="\n\t")
    # Escaping it all at once takes half the time. Till then, control characters stand for the tags: it has no others.
    pieces, current = [], ""
    for _, kind, text in _LEXER.get_tokens_unprocessed(source + "\n"):
        if (mark := _mark(kind)) != current:
            pieces.append(_END + mark if current else mark)
            current = mark
        pieces.append(text.replace("\n", f"{_END}\n{mark}") if mark else text)
    page = str(escape("".join(pieces)))
    for name, mark in _MARKS.items():
        page = page.replace(mark + _END, "").replace(mark, f'<span class="{name}">')
    return [Markup(line) for line in page.replace(_END, "</span>").split("\n")[:-1]]


@cache
def _mark(kind: "token._TokenType | None") -> str:
    while kind and kind not in _CLASSES:
        kind = kind.parent
    return _MARKS[_CLASSES[kind]] if kind else ""
