"""A student's work without who they are."""

import builtins
import copy
import keyword
import re
from html import unescape

from django.utils.crypto import salted_hmac
from markupsafe import Markup, escape
from msgspec.structs import replace
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, String, is_token_subtype

from grader.lms.spelling import words
from grader.model.result import Result
from grader.model.text import unaccented
from grader.web.models import Member

_WORD = re.compile(r"[^\W_]+")
_PIECE = re.compile(r"\d+|[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+")
"""Of a word such as `somVanNoor` or `peeters2007`."""
_BETWEEN_TAGS = re.compile(r"(?:\A|(?<=>))[^<]+")
_BLOT = "xxx"
_PARTICLES = {"van", "den", "der", "het", "ten", "ter"}
_PYTHON = {*dir(builtins), *keyword.kwlist}


def alias(member: Member) -> str:
    """The same every time, so that two markers can speak of one student, and in no order that a roster has."""
    return salted_hmac("alias", member.identifier).hexdigest()[:5].upper()


class Mask:
    """Blots out the parts of a student's name and id. `max` stays, even for a Max."""

    def __init__(self, member: Member | None) -> None:
        """Without a member it hides nothing."""
        name, identifier = (words(member.name), words(member.identifier)) if member else ([], [])
        own = {*name, *identifier, "".join(identifier), "".join(reversed(name))}
        own |= {"".join(name[start:]) for start in range(len(name))}
        # A short number in the code is far more often a value than an id.
        self._own = {word for word in own - _PARTICLES if len(word) > (4 if word.isdecimal() else 2)}

    def within(self, source: str) -> "Mask":
        """For a report on this code. A name gets there only through the code, and "te groot" is no Mr Groot."""
        narrowed, used = copy.copy(self), {*_WORD.findall(source), *_PIECE.findall(source)}
        narrowed._own = self._own & set(map(_plain, used))
        return narrowed

    def text(self, text: str) -> str:
        """Every line stays where it was."""
        return _WORD.sub(self._word, text) if self._own else text

    def html(self, markup: Markup) -> Markup:
        """Only what stands between the tags."""
        if not self._own:
            return markup
        return Markup(_BETWEEN_TAGS.sub(lambda found: escape(self.text(unescape(found[0]))), str(markup)))

    def result(self, result: Result) -> Result:
        """What a report colours or compares letter by letter, so that `html` would find the name in pieces."""

        def masked(text: str | None) -> str | None:
            return text and self.text(text)

        parts = tuple(
            replace(
                part,
                findings=tuple(replace(each, repaired=masked(each.repaired)) for each in part.findings),
                cases=tuple(replace(each, actual=masked(each.actual)) for each in part.cases),
            )
            for part in result.parts
        )
        return replace(result, source=self.text(result.source), parts=parts)

    def _word(self, word: re.Match[str]) -> str:
        if word[0] in _PYTHON:
            return word[0]
        if _plain(word[0]) in self._own:
            return _BLOT
        return _PIECE.sub(lambda piece: _BLOT if _plain(piece[0]) in self._own else piece[0], word[0])


def _plain(word: str) -> str:
    return unaccented(word.casefold())


def without_comments(source: str) -> str:
    """Also without docstrings, and with every line where it was. Pygments reads on where Python's tokenizer stops."""
    tokens = PythonLexer(stripnl=False).get_tokens(source)
    return "".join(
        "\n" * text.count("\n") if is_token_subtype(kind, Comment) or kind is String.Doc else text
        for kind, text in tokens
    )
