"""What the text of a program shows and its normal form does not: names, words, numbers, wording and spacing."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from enum import IntEnum
from itertools import repeat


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
    r"""[^\S\n]+|\#[^\n]*
    |[rRbBfFuU]{0,2}+(?:\"\"\"(?:\\.|[^\\])*?(?:\"\"\"|\\?\Z)|\'\'\'(?:\\.|[^\\])*?(?:\'\'\'|\\?\Z)
        |"(?:\\.|[^"\\\n]++)*+"?|'(?:\\.|[^'\\\n]++)*+'?)
    |\d[\w.]*|\w+|[-+*/<>=!%]=?|.""",
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(r"[^\W_]+|[^\w\s]{2,}")
_NOT_WORDS = re.compile(r"""^[a-z]{0,2}["']+|["']{1,3}$|\\[nt]|\{[^{}:]*+(?=[:}])|[{}]|%[sd]""")
_MEMBERS = (name for kind in (str, list, dict, set) for name in dir(kind))
_STANDARD = frozenset([*keyword.kwlist, *dir(builtins), *_MEMBERS, "self", *".=[]+-*0123456789", "=="])
_UNWORDED = frozenset("(),: ")
_RUN = 5


def traits(text: str, dead: Collection[int], docstrings: Collection[int]) -> list[Trait]:
    """`dead` and `docstrings` are line numbers."""
    found: list[Trait] = []
    line = 1
    typed = ""
    wording: list[str] = []
    places: list[int] = []
    for word in _TOKEN.findall(text + "\n"):
        start = line
        if word in _UNWORDED:
            typed += word
            continue
        if word in _STANDARD:
            pass
        elif word == "\n":
            if typed := typed.lstrip():
                found.append((Kind.DEAD, typed.replace(" ", ""), line) if line in dead else (Kind.SPACING, typed, line))
            typed = ""
            line += 1
            continue
        elif word.isidentifier():
            found.append((Kind.DEAD if line in dead else Kind.NAME, word, line))
            word = "_"
        elif word.isspace():
            typed += word
            continue
        elif word[0] == "#" or '"' in word or "'" in word:
            line += word.count("\n")
            if word[0] == "#" or start in docstrings:
                found += _words(Kind.COMMENT, word.strip("#\"' "), start, 3)
                continue
            if start not in dead:
                found += _words(Kind.TEXT, word, start, 2)
            word = '"'
        elif word[0].isdigit() and line not in dead:
            found.append((Kind.TEXT, word, line))
        typed += word
        if start not in dead:
            wording.append(word)
            places.append(start)
    found += zip(repeat(Kind.WORDING), _rows(wording, _RUN), places[_RUN - 1 :])
    return found


def _words(kind: Kind, text: str, first_line: int, length: int) -> Iterator[Trait]:
    """Each word, for a typo, and each row of `length` words, for a turn of phrase."""
    for line, row in enumerate(text.lower().split("\n"), first_line):
        words = _WORD.findall(_NOT_WORDS.sub(" ", row) if kind == Kind.TEXT else row)
        yield from zip(repeat(kind), [*words, *_rows(words, length)], repeat(line))


def _rows(words: list[str], length: int) -> Iterable[str]:
    return map(" ".join, zip(*[words[at:] for at in range(length)], strict=False)) if len(words) >= length else ()
