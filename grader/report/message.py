"""Prose with bits of code in it, which each format writes in its own way."""

import re
from collections.abc import Callable
from typing import NamedTuple

import markupsafe

# While a template is filled in, two Unicode noncharacters stand for its backticks and for a line end in a value.
# They are taken out of every value first, so that only a template can start code or a new line.
TICK = "\ufdd0"
VALUE_LINE_END = "\ufdd1"

_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def escape_character(character: str) -> str:
    """The character as Python writes it in a string."""
    return _ESCAPES.get(character) or ascii(character)[1:-1]


def visible(text: str, keep: str = "") -> str:
    """The text with an escape for each character that cannot be seen or that steers a terminal, but for `keep`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else escape_character(c) for c in text)


def escape_html(text: str) -> str:
    return str(markupsafe.escape(text))


def escape_markdown(text: str) -> str:
    """Text that stays text within a line of Markdown, GitHub's links, mentions and math included."""
    text = re.sub(r"[\\`*_\[\]<>&|~$#@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)
    return re.sub(r"(?m)^( *\d*)([-+=]|(?<=\d)[.)])", r"\1\\\2", text)


def markdown_code(text: str) -> str:
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if text.strip() and (text[0] in "` " or text[-1] in "` ") else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def fenced(text: str, language: str) -> str:
    """A block of code that nothing in it can close."""
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


class Span(NamedTuple):
    text: str
    code: bool = False


class Message:
    """Holds no control characters but the line ends of its template."""

    __slots__ = ("_html", "spans")

    def __init__(self, marked: str) -> None:
        """From text in which TICK opens and closes code."""
        self._html: str | None = None
        pieces = marked.strip().split(TICK)
        self.spans = tuple(
            Span(piece.replace(VALUE_LINE_END, "\\n" if index % 2 else " "), index % 2 == 1)
            for index, piece in enumerate(pieces)
            if piece
        )

    @classmethod
    def written(cls, text: str) -> "Message":
        """From a teacher's own words, in which a pair of backticks marks code."""
        return cls(re.sub(r"`([^`\n]+)`", rf"{TICK}\1{TICK}", visible(text, keep="\n")))

    @classmethod
    def joined(cls, sentences: list["Message"]) -> "Message":
        return cls(" ".join(sentence.marked() for sentence in sentences))

    def marked(self) -> str:
        return self.styled(str, lambda text: f"{TICK}{text}{TICK}")

    def styled(self, prose: Callable[[str], str], code: Callable[[str], str]) -> str:
        return "".join(code(span.text) if span.code else prose(span.text) for span in self.spans)

    def plain(self) -> str:
        """With backticks around code."""
        return self.styled(str, "`{}`".format)

    def bare(self) -> str:
        """Without any mark for code."""
        return self.styled(str, str)

    def html(self) -> str:
        if self._html is None:
            self._html = self.styled(escape_html, lambda text: f"<code>{escape_html(text)}</code>")
        return self._html.replace("\n", "<br>")

    def markdown(self) -> str:
        return self.styled(escape_markdown, markdown_code)

    # Jinja and MarkupSafe take this as a promise that the text is escaped.
    __html__ = html
    __str__ = plain

    def __repr__(self) -> str:
        return f"Message({self.plain()!r})"

    def __bool__(self) -> bool:
        return bool(self.spans)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and self.spans == other.spans

    def __hash__(self) -> int:
        return hash(self.spans)
