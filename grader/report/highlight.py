"""Python as coloured HTML, a line at a time.

One pattern does it. Pygments knows more, but compiling its lexer takes longer than grading a file.
"""

import keyword
import re

from grader.report.message import escape_html, visible

_BUILTINS = (
    "abs all any bool chr dict divmod enumerate filter float input int isinstance iter len list map max min next open "
    "ord pow print range repr reversed round set sorted str sum super tuple type zip"
)
_WORDS = dict.fromkeys(_BUILTINS.split(), "name") | dict.fromkeys(keyword.kwlist, "keyword")
# A string that is never closed ends with its line or the file, so that broken code gets colours too.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\\?\Z)|'''(?:\\.|[^\\])*?(?:'''|\\?\Z)
        |"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?))
    |(?P<number>\d[\w.]*)
    |(?P<word>\w+)""",
    re.VERBOSE | re.DOTALL,
)


def highlight(source: str) -> list[str]:
    """Escaped HTML for each line of the source."""
    pieces = []
    end = 0
    defines = False
    for token in _TOKEN.finditer(source):
        kind, text = token.lastgroup, token[0]
        if kind == "word":
            kind = "name" if defines else None if source[token.start() - 1 : token.start()] == "." else _WORDS.get(text)
            defines = text in ("def", "class")
        if kind:
            opening = f'<span class="{kind}">'
            pieces += [_text(source[end : token.start()]), opening, _text(text).replace("\n", f"</span>\n{opening}")]
            pieces.append("</span>")
            end = token.end()
    return "".join([*pieces, _text(source[end:])]).split("\n")


def _text(text: str) -> str:
    return escape_html(text if text.replace("\n", "").isprintable() else visible(text, keep="\n\t"))
