"""Python as coloured HTML, a line at a time.

One pattern does it. Pygments knows more, but compiling its lexer takes longer than grading a file.
"""

import keyword
import re

from grader.report.message import visible

_BUILTINS = (
    "abs|all|any|bool|chr|dict|divmod|enumerate|filter|float|input|int|isinstance|iter|len|list|map|max|min|next|open|"
    "ord|pow|print|range|repr|reversed|round|set|sorted|str|sum|super|tuple|type|zip"
)
# A string that is never closed ends with its line or the file, so that broken code gets colours too.
_TOKEN = re.compile(
    r"""(?=[\w#"'])(?:(?P<comment>\#[^\n]*)
    |(?P<string>(?:\b[rRbBfFuU]{1,2})?(?:\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\\?\Z)|'''(?:\\.|[^\\])*?(?:'''|\\?\Z)
        |"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?))
    |(?<![\w.])(?:(?P<number>\d[\w.]*)|(?P<keyword>KEYWORDS)\b
        |(?P<name>(?:BUILTINS)\b|(?<=\bdef\ )\w+|(?<=\bclass\ )\w+))
    )""".replace("KEYWORDS", "|".join(keyword.kwlist)).replace("BUILTINS", _BUILTINS),
    re.VERBOSE | re.DOTALL,
)


def highlight(source: str) -> list[str]:
    """Escaped HTML for each line of the source, fit for an element's content."""
    if not source.replace("\n", "").isprintable():
        source = visible(source, keep="\n\t")
    # No token starts or ends inside one of these entities.
    escaped = source.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _TOKEN.sub(_coloured, escaped).split("\n")


def _coloured(token: re.Match[str]) -> str:
    opening = f'<span class="{token.lastgroup}">'
    return opening + token[0].replace("\n", f"</span>\n{opening}") + "</span>"
