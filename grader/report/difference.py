"""Expected and actual side by side: the difference marked, and what is long shortened around it."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from grader.report.message import visible

MAX_LINES = 12
_TOKEN = re.compile(r"\d+(?:\.\d+)?|\\.|\w+|.", re.DOTALL)
_DECIMAL = re.compile(r"[0-9]{1,20}\.[0-9]{1,20}")
_STRING_OR_CHARACTER = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|.""", re.DOTALL)
# Matching takes quadratic time, so it looks no further than this many tokens or lines past the first difference.
_HORIZON = 200


class Piece(NamedTuple):
    text: str
    marked: bool = False


Pieces = tuple[Piece, ...]


class Line(NamedTuple):
    """Holds no control characters."""

    pieces: Pieces
    number: int | None = None
    differs: bool = False

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


Lines = tuple[Line, ...]
GAP = Line((Piece("…"),))


def plain(text: str, width: int, limit: int = MAX_LINES) -> Lines:
    """The start of a text that is compared with nothing."""
    rows = _rows(text)
    lines = [Line(_window((Piece(visible(row[: width + 1].expandtabs(4))),), 0, width)) for row in rows[:limit]]
    return (*lines, GAP) if len(rows) > limit else tuple(lines)


def values(expected: str, actual: str, width: int) -> tuple[Lines, Lines]:
    """Two values as Python writes them."""
    if "\n" in expected or "\n" in actual:
        return texts(expected, actual, width)
    unordered = expected[:1] + expected[-1:] == actual[:1] + actual[-1:] == "{}"
    marked = _members(expected, actual) if unordered else _by_record(expected, actual) or _mark(expected, actual)
    left, right = _shortened(*marked, width)
    return (Line(left),), (Line(right),)


def abridged(value: str, width: int, item: int | None = None) -> Lines:
    """A value that is compared with nothing. A long list keeps its start, and its end or the item with this number."""
    items = _items(value[1:-1]) if value[:1] + value[-1:] in ("[]", "()") and "\n" not in value else []
    if len(value) <= width or len(items) < 3:
        return plain(value, width)
    item = item if item and item <= len(items) else None
    place = item - 1 if item else len(items) - 1
    kept = {place}
    # Outwards from that item and from the start in turn, for as long as it fits.
    for index in (index for step in range(1, width) for index in (step - 1, place - step, place + step)):
        if 0 <= index < len(items):
            if sum(len(items[each]) + 2 for each in kept | {index}) > width - 6:
                break
            kept.add(index)
    pieces = [Piece(value[0])]
    for previous, index in pairwise([-1, *sorted(kept)]):
        pieces += [Piece(", " * (previous >= 0) + "…, " * (index > previous + 1))]
        pieces += [Piece(visible(items[index]), index + 1 == item)]
    pieces.append(Piece(", …" * (max(kept) < len(items) - 1) + value[-1]))
    return (Line(_window(tuple(piece for piece in pieces if piece.text), 0, width)),)


def texts(expected: str, actual: str, width: int) -> tuple[Lines, Lines]:
    """Two printed texts, as numbered lines around the first that differs."""
    # White space at an end is mostly forgiven, so it is marked only where nothing else differs.
    left, right = ([row.rstrip() for row in _rows(text.rstrip())] for text in (expected, actual))
    if left == right:
        left, right = _rows(expected), _rows(actual)
    if left == right:
        left, right = (_rows(text.replace("\n", "↵\n")) for text in (expected, actual))
    # So are a number's further decimals, which an exercise may not ask for.
    keys = ["".join(_respelt(*map(_TOKEN.findall, pair))) for pair in zip(left, right, strict=False)]
    keys += right[len(keys) :]
    lenient = keys != left
    keys = keys if lenient else right
    start = _common(left, keys)
    first = max(0, start - 2) if max(len(left), len(right)) > MAX_LINES else 0
    sides: tuple[list[Line], list[Line]] = ([], [])
    for same, *spans in _alignment(left, keys, start):
        for offset in range(max(0, first - spans[0].start) if same else 0, max(map(len, spans))):
            if min(map(len, sides)) >= MAX_LINES or offset > first + MAX_LINES:
                break
            rows = [
                side[span[offset]] if offset < len(span) else None
                for side, span in zip((left, right), spans, strict=True)
            ]
            for lines, span, pieces in zip(sides, spans, _pair(rows[0], rows[1], width, lenient), strict=True):
                if offset < len(span):
                    lines.append(Line(pieces, span[offset] + 1, not same and rows[0] != rows[1]))
    return _with_gaps(sides[0], len(left)), _with_gaps(sides[1], len(right))


def _rows(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _with_gaps(lines: list[Line], total: int) -> Lines:
    lines = lines[:MAX_LINES]
    before = [GAP] if lines and lines[0].number != 1 else []
    after = [GAP] if lines and lines[-1].number != total else []
    return (*before, *lines, *after)


def _pair(expected: str | None, actual: str | None, width: int, lenient: bool) -> tuple[Pieces, Pieces]:
    if expected is None or actual is None:
        only = _window(_readable([Piece(expected or actual or "↵", True)]), 0, width)
        return only, only
    return _shortened(*_mark(expected or ("↵" if actual else ""), actual or ("↵" if expected else ""), lenient), width)


def _common(left: Sequence[str], right: Sequence[str]) -> int:
    pairs = enumerate(zip(left, right, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(left), len(right)))


def _alignment(left: list[str], right: list[str], start: int) -> list[tuple[bool, range, range]]:
    """Stretches of both sides, and whether they are the same. They cover all up to the horizon."""
    import difflib

    stretches = [(True, range(start), range(start))]
    matcher = difflib.SequenceMatcher(None, left[start : start + _HORIZON], right[start : start + _HORIZON], False)
    for kind, a, b, c, d in matcher.get_opcodes():
        stretches.append((kind == "equal", range(start + a, start + b), range(start + c, start + d)))
    return stretches


def _respelt(expected: list[str], actual: list[str]) -> list[str]:
    """The actual tokens, with each decimal number written as the expected one that it rounds to."""
    wanted = (token for token in expected if _DECIMAL.fullmatch(token))
    tokens = []
    for token in actual:
        other = next(wanted, "") if _DECIMAL.fullmatch(token) else ""
        tokens.append(other if other and f"{float(token):.{len(other.partition('.')[2])}f}" == other else token)
    return tokens


def _mark(expected: str, actual: str, lenient: bool = False) -> tuple[Pieces, Pieces]:
    if expected == actual:
        return (_readable([Piece(expected)]),) * 2
    left, written = _TOKEN.findall(expected), _TOKEN.findall(actual)
    right = _respelt(left, written) if lenient else written
    marks: tuple[set[int], set[int]] = (set(), set())
    if len(left) == len(right) and all(
        a == b or (a[0].isalnum() and b[0].isalnum()) for a, b in zip(left, right, strict=True)
    ):
        # In two values of one shape, a reader compares place by place.
        marks = ({index for index, token in enumerate(left) if token != right[index]},) * 2
    else:
        start = _common(left, right)
        end = _common(left[start:][::-1], right[start:][::-1])
        for same, ours, theirs in _alignment(left[: len(left) - end], right[: len(right) - end], start):
            if not same:
                marks[0].update(ours)
                marks[1].update(theirs)
    # An accent can be written in two ways that look the same.
    twins = unicodedata.normalize("NFC", expected) == unicodedata.normalize("NFC", actual)
    one, other = (
        _readable([Piece(token, index in marked) for index, token in enumerate(tokens)], twins)
        for tokens, marked in zip((left, written), marks, strict=True)
    )
    return one, other


def _members(expected: str, actual: str) -> tuple[Pieces, Pieces]:
    """Two sets or dicts, whose order is no difference."""
    left, right = _items(expected[1:-1]), _items(actual[1:-1])

    def marked(items: list[str], others: set[str]) -> Pieces:
        pieces = [piece for item in items for piece in (Piece(", "), Piece(item, item not in others))]
        return _readable([Piece("{"), *pieces[1:], Piece("}")])

    if not left or not right or (", ".join(left), ", ".join(right)) != (expected[1:-1], actual[1:-1]):
        return _mark(expected, actual)
    return marked(left, set(right)), marked(right, set(left))


def _by_record(expected: str, actual: str) -> tuple[Pieces, Pieces] | None:
    """Lists of tuples or lists, of which one has whole items more. Marking by character would cut through those."""
    sides = [_items(text[1:-1]) for text in (expected, actual)]
    is_whole = all(f"[{', '.join(items)}]" == text for items, text in zip(sides, (expected, actual), strict=True))
    if not is_whole or len(sides[0]) == len(sides[1]) or not all(item[:1] in "([" for side in sides for item in side):
        return None
    stretches = _alignment(sides[0], sides[1], _common(*sides))

    def marked(side: int) -> Pieces:
        differing = {index for same, *spans in stretches if not same for index in spans[side]}
        items = (Piece(item, index in differing) for index, item in enumerate(sides[side]))
        return _readable([Piece("["), *[piece for item in items for piece in (Piece(", "), item)][1:], Piece("]")])

    return marked(0), marked(1)


def _items(text: str) -> list[str]:
    items, depth, start = [], 0, 0
    for match in _STRING_OR_CHARACTER.finditer(text):
        depth += (match[0] in ("(", "[", "{")) - (match[0] in (")", "]", "}"))
        if depth == 0 and text.startswith(", ", match.start()):
            items.append(text[start : match.start()])
            start = match.start() + 2
    return [*items, text[start:]] if text else []


def _readable(tokens: list[Piece], escape: bool = False) -> Pieces:
    """Neighbours joined, with a sign for each difference that could not be seen."""
    runs: list[tuple[bool, list[str]]] = []
    for text, marked in tokens:
        if not runs or runs[-1][0] != marked:
            runs.append((marked, []))
        runs[-1][1].append(text)
    pieces = []
    for marked, run in runs:
        text = "".join(run)
        if marked and (
            escape or (not text.isascii() and re.search("[a-zA-Z][\u0370-\u04ff]|[\u0370-\u04ff][a-zA-Z]", text))
        ):
            # Likewise a Greek or Cyrillic letter within a Latin word.
            text = text.encode("ascii", "backslashreplace").decode()
        if marked and not text.strip():
            text = text.replace(" ", "·")
        pieces.append(Piece(visible(text.replace("\t", "→")), marked))
    return tuple(pieces)


def _shortened(left: Pieces, right: Pieces, width: int) -> tuple[Pieces, Pieces]:
    """Both from the same place on, so that they can be read one above the other."""
    starts = [
        sum(len(piece.text) for piece in side[:index])
        for side in (left, right)
        for index in [next((index for index, piece in enumerate(side) if piece.marked), None)]
        if index is not None
    ]
    lengths = [sum(len(piece.text) for piece in side) for side in (left, right)]
    first = min(starts, default=0)
    start = 0 if max(lengths) <= width or first < width * 2 // 3 else min(first - width // 3, max(lengths) - width + 1)
    return _window(left, start, width), _window(right, start, width)


def _window(pieces: Pieces, start: int, width: int) -> Pieces:
    kept = [Piece("…")] if start else []
    end = start + width - len(kept)
    length = sum(len(piece.text) for piece in pieces)
    end -= length > end
    position = 0
    for text, marked in pieces:
        if part := text[max(0, start - position) : max(0, end - position)]:
            kept.append(Piece(part, marked))
        position += len(text)
    return (*kept, Piece("…")) if length > end else tuple(kept)
