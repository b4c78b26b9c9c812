"""Colour and line breaks for a terminal."""

import re
import unicodedata

from grader.report.difference import Line
from grader.report.example import Block, Example
from grader.report.message import Message

_STYLES = {
    "bold": "1", "dim": "2", "code": "36", "passed": "1;32", "failed": "1;31", "not-graded": "1;33", "hint": "1;34",
    "expected": "1;4;32", "actual": "1;4;31",
}  # fmt: skip
_SIGNS = {"passed": "✓", "failed": "✗", "not-graded": "?"}
_LABELS = 12
VALUE_MARGIN = _LABELS + 11
"""The columns to the left of a value: indentation, label and line number."""


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


class Pen:
    def __init__(self, colour: bool, width: int) -> None:
        self.colour = colour
        self.width = width

    def paint(self, text: object, style: str) -> str:
        return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if self.colour and style and str(text) else str(text)

    def sign(self, status: str) -> str:
        return self.paint(_SIGNS[status], status)

    def wrap(self, message: Message, margin: int = 0, label: str = "", style: str = "") -> str:
        """Filled lines. Code is never broken, so that it can be copied."""
        words: list[tuple[str, int]] = [(self.paint(label, "hint"), columns(label)), ("", 0)] if label else [("", 0)]
        for text, code in message.spans:
            for token in [text] if code else re.split("([ \n])", text):
                if not code and token in (" ", "\n"):
                    words += [("\n", 0), ("", 0)] if token == "\n" else [("", 0)]
                else:
                    token = f"`{token}`" if code and not self.colour else token
                    words[-1] = (
                        words[-1][0] + self.paint(token, "code" if code else style),
                        words[-1][1] + columns(token),
                    )
        lines: list[list[str]] = [[]]
        used = margin
        for word, size in words:
            if word == "\n" or (lines[-1] and used + size > self.width):
                lines.append([])
                used = margin
            if word != "\n":
                lines[-1].append(word)
                used += size + 1
        return "\n".join((" " * margin + " ".join(line)).rstrip() for line in lines)

    def table(self, example: Example, margin: int = 0) -> str:
        """The blocks under each other, with their labels to the left."""
        rows = []
        for block in example.blocks:
            label = block.label.bare()
            texts = self.block(block)
            if len(label) > _LABELS:
                rows.append(self.paint(label, "dim"))
                label = ""
            rows.append(self.paint(label, "dim") + " " * (_LABELS + 1 - len(label)) + texts[0])
            rows += [" " * (_LABELS + 1) + text for text in texts[1:]]
        return "\n".join((" " * margin + row).rstrip() for row in rows)

    def block(self, block: Block) -> list[str]:
        if block.words:
            return [self.paint(f"({block.words})", "dim")]
        digits = max(len(str(line.number or "")) for line in block.lines)
        rows = []
        pointed = 0
        for line in block.lines:
            gutter = f"{line.number or '':>{digits}} {'≠' if line.differs else '│'} " if digits else ""
            marked = "".join(self.paint(text, block.role if marked else "") for text, marked in line.pieces)
            rows.append(self.paint(gutter, "dim") + marked)
            if not self.colour and pointed < 3 and (pointer := _pointer(line)):
                rows.append(" " * len(gutter) + pointer)
                pointed += 1
        return rows


def _pointer(line: Line) -> str:
    """Without colour, carets mark the difference, unless that is all of the line."""
    if len({piece.marked for piece in line.pieces}) < 2:
        return ""
    return "".join(("^" if marked else " ") * columns(text) for text, marked in line.pieces).rstrip()
