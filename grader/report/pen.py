"""Prose and values as lines of text, for a terminal, a file or a platform.

Only colour needs Click, which packs for platforms do not carry.
"""

import textwrap
import unicodedata
from typing import Any

from grader.report.difference import Line
from grader.report.example import Block, Example
from grader.report.message import TICK, Message

_STYLES: dict[str, dict[str, Any]] = {
    "bold": {"bold": True},
    "dim": {"dim": True},
    "code": {"fg": "cyan"},
    "passed": {"fg": "green", "bold": True},
    "failed": {"fg": "red", "bold": True},
    "not-graded": {"fg": "yellow", "bold": True},
    "hint": {"fg": "blue", "bold": True},
    "expected": {"fg": "green", "bold": True, "underline": True},
    "actual": {"fg": "red", "bold": True, "underline": True},
}
_SIGNS = {"passed": "✓", "failed": "✗", "not-graded": "?"}
_LABELS = 12
VALUE_MARGIN = _LABELS + 11
"""The columns to the left of a value: indentation, label and line number."""

# Stands for a space in code while the lines are filled. A Message never holds a private character.
_UNBROKEN = "\ue000"


class Pen:
    def __init__(self, colour: bool, width: int) -> None:
        self.colour = colour
        self.width = width

    def paint(self, text: object, style: str) -> str:
        if not self.colour or style not in _STYLES or not str(text):
            return str(text)
        import click

        return click.style(text, **_STYLES[style])

    def sign(self, status: str) -> str:
        return self.paint(_SIGNS[status], status)

    def wrap(self, message: Message, margin: int = 0, label: str = "", style: str = "") -> str:
        """Filled lines. Code is never broken, so that it can be copied."""
        text = message.styled(str, lambda code: TICK + code.replace(" ", _UNBROKEN) + TICK)
        filler = textwrap.TextWrapper(self.width - margin, break_long_words=False, break_on_hyphens=False)
        lines = [line for part in f"{label} {text}".lstrip().split("\n") for line in filler.wrap(part) or [""]]
        painted = [self._prose(line, style) for line in lines]
        if label:
            painted[0] = self.paint(label, "hint") + self._prose(lines[0].removeprefix(label), style)
        return textwrap.indent("\n".join(painted), " " * margin)

    def _prose(self, line: str, style: str) -> str:
        pieces = line.replace(_UNBROKEN, " ").split(TICK)
        painted = (self.paint(piece, "code" if index % 2 else style) for index, piece in enumerate(pieces))
        return ("" if self.colour else "`").join(painted)

    def table(self, example: Example, margin: int = 0) -> str:
        """The blocks under each other, with their labels to the left. Values are not wrapped, so that they line up."""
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
    return "".join(("^" if marked else " ") * _columns(text) for text, marked in line.pieces).rstrip()


def _columns(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
