"""What the text of a program shows and its normal form does not: names, words, numbers, wording and spacing."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator
from enum import IntEnum


class Kind(IntEnum):
    """Of a trait."""

    SHAPE = 0
    """A fragment of the normal form."""
    WORDING = 1
    """A few tokens in a row, without the names."""
    NAME = 2
    TEXT = 3
    """Words in a string, or a number."""
    COMMENT = 4
    SPACING = 5
    """A line as it is typed, without the names."""
    DEAD = 6
    """A line that has no effect."""
    ANSWER = 7
    """A wrong answer to a case."""


Trait = tuple[Kind, str, int]
"""With its line."""

# Python's own tokenizer stops at the first mistake, and Pygments takes longer than all the rest of the comparison.
_TOKEN = re.compile(
    r"""(?P<comment>\#[^\n]*)
    |(?P<string>[rRbBfFuU]{0,2}(?:\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\\?\Z)|'''(?:\\.|[^\\])*?(?:'''|\\?\Z)
        |"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?))
    |(?P<number>\d[\w.]*)|(?P<name>\w+)|(?P<end>\n)|(?P<space>[^\S\n]+)|(?P<sign>[-+*/<>=!%]=?|.)""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"[^\W_]+|[^\w\s]{2,}")
_NOT_WORDS = re.compile(r"""^[a-z]{0,2}["']+|["']+$|\\[nt]|\{[^{}:]*(?=[:}])|[{}]|%[sd]""")
_STANDARD = frozenset(
    [*keyword.kwlist, *dir(builtins), *(name for kind in (str, list, dict, set) for name in dir(kind)), "self"]
)
_RUN = 5


def traits(text: str, dead: Collection[int], docstrings: Collection[int]) -> Iterator[Trait]:
    """`dead` and `docstrings` are line numbers."""
    line = 1
    run: list[str] = []
    typed: list[str] = []
    for token in _TOKEN.finditer(text + "\n"):
        kind, word = token.lastgroup, token[0]
        if kind == "space":
            typed.append(word)
            continue
        if kind == "end":
            if spacing := "".join(typed).lstrip():
                if line in dead:
                    yield Kind.DEAD, spacing.replace(" ", ""), line
                else:
                    yield Kind.SPACING, spacing, line
            typed.clear()
            line += 1
            continue
        if kind == "comment" or (kind == "string" and line in docstrings):
            yield from _words(Kind.COMMENT, word.strip("#\"' "), line, 3)
            line += word.count("\n")
            continue
        start = line
        if kind == "string":
            if line not in dead:
                yield from _words(Kind.TEXT, word, line, 2)
            line += word.count("\n")
            word = '"'
        elif kind == "name" and word not in _STANDARD:
            yield Kind.DEAD if line in dead else Kind.NAME, word, line
            word = "_"
        elif kind == "number" and len(word) > 1 and line not in dead:
            yield Kind.TEXT, word, line
        typed.append(word)
        if start not in dead and word not in "(),:":
            run.append(word)
            if len(run) >= _RUN:
                yield Kind.WORDING, " ".join(run[-_RUN:]), start


def _words(kind: Kind, text: str, first_line: int, length: int) -> Iterator[Trait]:
    """Each word, for a typo, and each row of `length` words, for a turn of phrase."""
    for line, row in enumerate(text.lower().split("\n"), first_line):
        words = _WORD.findall(_NOT_WORDS.sub(" ", row) if kind == Kind.TEXT else row)
        for word in words:
            yield kind, word, line
        for at in range(len(words) - length + 1):
            yield kind, " ".join(words[at : at + length]), line
