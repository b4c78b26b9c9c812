"""A Dodona description, in HTML or in kramdown's Markdown, as plain Markdown with $math$."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import markdownify
from bs4 import UnusualUsageWarning

from grader.dodona.draft import Unsupported

MAX_LENGTH = 500_000

_FENCE = re.compile(r"^([ \t>]*)(`{3,}|~{3,})([^\n`]*)\n(.*?)(?:^[ \t>]*\2[`~]*[ \t]*$|\Z)", re.MULTILINE | re.DOTALL)
_INDENTED = re.compile(r"(?<=\n\n)(?: {4}[^<\s].*\n)(?: {4}.*\n)*")
_CODE = re.compile(r"(?<!`)(`{1,3})(?!`)[^\n]{1,500}?(?<!`)\1(?!`)")
_MATH = re.compile(r"\$\$(.{1,2000}?)\$\$|\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]", re.DOTALL)
# What pandoc made of math when teachers converted their HTML.
_ESCAPED_MATH = re.compile(r"\\\$\\\$.{1,2000}?\\\$\\\$|\\\\\\\[.{1,2000}?\\\\\\\]", re.DOTALL)
_ATTRIBUTES = re.compile(r"^[ \t>]*\{:[^}\n]{0,500}\}[ \t]*\n|\{:[^}\n]{0,500}\}", re.MULTILINE)
_BLOCKS = "div|p|table|ul|ol|dl|pre|h[1-6]|blockquote|details|figure|center|style|script|svg|iframe|video|section"
_INLINE = "span|a|b|i|em|strong|code|samp|kbd|tt|sub|sup|u|font|small|mark|var|button|function"
_ELEMENT = re.compile(rf"<(?:(?:img|br|hr|link|meta)\b[^<>]*>|({_BLOCKS}|{_INLINE})(?=[\s>])[^<>]*>|!--)", re.I)
_SCRIPT = re.compile(r"^ {0,3}<(script|style)\b.*?(?:</\1>|\Z)", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_UNSEEN = re.compile(r"invisible|\bhidden\b|dark-only|display: *none")
_HELD = re.compile("\ue000(\\d+)\ue001")


def from_html(source: str) -> str:
    placeholders = _Placeholders(source)
    return placeholders.restore(_converted(placeholders.source, placeholders, in_markdown=False))


def from_markdown(source: str) -> str:
    placeholders = _Placeholders(source)
    text = _FENCE.sub(lambda match: placeholders.keep(_fence(match)), placeholders.source)
    text = _SCRIPT.sub("", text)
    text = _INDENTED.sub(
        lambda match: match[0] if _MATH.search(match[0]) else placeholders.keep(match[0][:-1]) + "\n", text
    )
    text = _CODE.sub(lambda match: placeholders.keep(match[0]), text)
    text = _ESCAPED_MATH.sub(lambda match: re.sub(r"\\(\W|_)", r"\1", match[0]), text)
    text = _ATTRIBUTES.sub("", _with_math(text, placeholders.keep))
    return placeholders.restore(_without_html(text, placeholders))


class _Placeholders:
    """Holds finished pieces, such as code and math, out of reach of the later conversions."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_LENGTH:
            raise Unsupported(f"it is longer than {MAX_LENGTH:,} characters")
        self.source = source.replace("\ue000", "")
        self._pieces: list[str] = []

    def keep(self, piece: str) -> str:
        self._pieces.append(_HELD.sub(self._piece, piece))
        return f"\ue000{len(self._pieces) - 1}\ue001"

    def restore(self, text: str) -> str:
        tidy = re.sub(r"\n(?:[ \t]*\n){2,}", "\n\n", "\n\n" + text).strip("\n")
        return _HELD.sub(self._piece, tidy).rstrip() + "\n"

    def _piece(self, match: re.Match[str]) -> str:
        return self._pieces[int(match[1])] if int(match[1]) < len(self._pieces) else ""


def _fence(match: re.Match[str]) -> str:
    """Dodona marks a Python session as `console?lang=python&prompt=>>>`."""
    language = match[3].strip().partition("?")[0]
    language = "python" if "lang=python" in match[3] else language
    return f"{match[1]}{match[2]}{language}\n{match[4]}{match[1]}{match[2]}"


def _with_math(text: str, keep: Callable[[str], str]) -> str:
    """Dodona writes $$x$$ inside a line too. A single dollar is money there."""

    def converted(match: re.Match[str]) -> str:
        formula = " ".join((match[1] or match[2] or match[3]).split())
        if match[3] and not re.search(r"[\\^_=+]", formula):
            return match[0]
        alone = text[max(match.start() - 2, 0) : match.start()] in ("", "\n\n") and text[match.end() :][:1] in "\n"
        return f"\n\n{keep(f'$${formula}$$')}\n\n" if match[3] or (match[1] and alone) else keep(f"${formula}$")

    return re.sub(r"(?<!\\)\$", lambda _: keep("\\$"), _MATH.sub(converted, text))


def _without_html(text: str, placeholders: _Placeholders) -> str:
    pieces = []
    position = 0
    while opening := _ELEMENT.search(text, position):
        end = _end(text, opening)
        converted = _converted(text[opening.start() : end], placeholders, in_markdown=True)
        is_block = re.fullmatch(_BLOCKS, opening[1] or "", re.I)
        pieces += [text[position : opening.start()], f"\n\n{converted}\n\n" if is_block else converted]
        position = end
    return "".join(pieces) + text[position:]


def _end(text: str, opening: re.Match[str]) -> int:
    if opening[0] == "<!--":
        return len(text) if (end := text.find("-->", opening.end())) < 0 else end + 3
    if not opening[1]:
        return opening.end()
    depth = 1
    for tag in re.compile(rf"<(/?){opening[1]}(?=[\s>])[^<>]*>", re.I).finditer(text, opening.end()):
        depth += -1 if tag[1] else 1
        if not depth:
            return tag.end()
    return len(text)


def _converted(source: str, placeholders: _Placeholders, *, in_markdown: bool) -> str:
    # Python's HTML parser gives up at `<![`, and is slow at comments that never end.
    source = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", source).replace("<![", "&lt;![")
    if in_markdown:
        source = re.sub(r"(?<=[^>\s])\n\n+(?=[^<\s])", lambda _: placeholders.keep("\n\n"), source)
    # Beautiful Soup warns of a text that looks like an address, a file name or XML, as a statement may.
    warnings.filterwarnings("ignore", category=UnusualUsageWarning)
    try:
        return str(_Converter(placeholders, in_markdown).convert(source))
    except RecursionError:
        raise Unsupported("its HTML is nested too deeply") from None
    except ValueError:
        raise Unsupported("its HTML cannot be read") from None


class _Converter(markdownify.MarkdownConverter):
    def __init__(self, placeholders: _Placeholders, in_markdown: bool) -> None:
        # Dodona reads Markdown inside HTML as well, so there its marks stay what they are.
        plain = not in_markdown
        super().__init__(
            heading_style=markdownify.ATX,
            bullets="-",
            escape_asterisks=plain,
            escape_underscores=plain,
            sup_symbol="",
            wrap=plain,
            wrap_width=None,
            table_infer_header=True,
            code_language_callback=lambda element: "python" if ">>>" in element.get_text() else "",
        )
        self._placeholders = placeholders
        self._plain = plain

    def process_tag(self, node: Any, parent_tags: set[str] | None = None) -> str:
        if _UNSEEN.search(f"{node.get('class', '')} {node.get('style', '')}") and node.name in ("span", "p", "img"):
            return ""
        if node.name == "function" and node.get("name"):
            # A script on the page would have written the call out.
            inputs = f"({node['inputs'].strip()})" if node.get("inputs") else ""
            return f"`{node['name']}{inputs}`{node.get_text()}"
        return str(super().process_tag(node, parent_tags))  # type: ignore[misc]

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = _with_math(text, self._placeholders.keep) if self._plain else text
        return str(super().escape(text, parent_tags))  # type: ignore[misc]

    def convert_sup(self, element: Any, text: str, parent_tags: set[str]) -> str:
        return self._placeholders.keep(f"$^{{{text}}}$") if text.isalnum() else f"^({text})"

    def convert_iframe(self, element: Any, text: str, parent_tags: set[str]) -> str:
        return f"\n\n<{element['src']}>\n\n" if element.get("src", "").startswith("http") else ""

    def convert_title(self, element: Any, text: str, parent_tags: set[str]) -> str:
        return ""

    convert_svg = convert_title

    def convert_tt(self, element: Any, text: str, parent_tags: set[str]) -> str:
        return str(self.convert_code(element, text, parent_tags))  # type: ignore[attr-defined]
