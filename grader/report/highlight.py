"""Python as coloured HTML, a line at a time."""

import builtins
import keyword
from functools import cache
from itertools import groupby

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
    lines = [""]
    for name, tokens in groupby(_LEXER.get_tokens_unprocessed(source + "\n"), lambda found: _class(found[1])):
        for index, text in enumerate(str(escape("".join(text for _, _, text in tokens))).split("\n")):
            if index:
                lines.append("")
            lines[-1] += f'<span class="{name}">{text}</span>' if name and text else text
    return [Markup(line) for line in lines[:-1]]


@cache
def _class(kind: "token._TokenType | None") -> str | None:
    while kind and kind not in _CLASSES:
        kind = kind.parent
    return _CLASSES[kind] if kind else None
