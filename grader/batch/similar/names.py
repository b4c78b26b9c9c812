"""Names on the page. Each has a stand-in beside it, and a style rule shows one of the two."""

import re
from collections.abc import Mapping, Sequence

from markupsafe import Markup, escape

from grader.lms.spelling import words
from grader.model.base import Language
from grader.report.message import visible
from grader.report.wording import phrase
from grader.similarity.work import Author

_PIECE = re.compile(r"<[^>]*>|&#?\w+;|(?P<word>[^\W\d_]+|\d+)")
_PARTICLES = {
    *("de", "el", "in", "te", "van", "den", "der", "ten", "ter", "het", "the", "and"),
    *("student", "groep", "group", "team"),
}
_BLOT = "▒▒▒"


class Aliases:
    def __init__(
        self, authors: Sequence[Author], numbers: Mapping[str, int], language: Language, anonymous: bool
    ) -> None:
        """With `anonymous`, the real names are not in the page at all."""
        self._numbers = numbers
        self._language = language
        self._anonymous = anonymous
        own = {word for author in authors for word in words(f"{author.name} {author.id.rpartition('/')[2]}")}
        own |= {"".join(words(author.name)) for author in authors}
        self._words = {word for word in own - _PARTICLES if len(word) > 2 + word.isdigit()}
        # A short name such as An or Bo counts only with its capital.
        self._short = {word.capitalize() for word in own - _PARTICLES if len(word) == 2 and word.isalpha()}

    def of(self, author: Author) -> Markup:
        if author.role == "reference":
            return escape(phrase("similar.reference", self._language))
        number = self._numbers.get(author.id)
        alias = escape(phrase("similar.alias", self._language, number=number or ""))
        real = escape(visible(author.name))
        if author.role == "student" and author.id != author.name:
            real += Markup(" <small>{}</small>").format(visible(author.id))
        name = self.either(real, alias)
        return name + Markup(" <small>({})</small>").format(visible(author.origin)) if author.origin else name

    def hidden_in(self, html: object) -> Markup:
        """People write their name in their code, and in the name of their file."""
        return Markup(_PIECE.sub(self._blotted, escape(html)))

    def either(self, real: Markup | str, alias: Markup | str) -> Markup:
        if self._anonymous:
            return escape(alias)
        return Markup('<span class="real">{}</span><span class="alias">{}</span>').format(real, alias)

    def _blotted(self, piece: re.Match[str]) -> str:
        word = piece["word"]
        if not word:
            return piece[0]
        parts = (word,) if word.isascii() and word.islower() else words(re.sub("(?<=[a-z])(?=[A-Z])", " ", word))
        return self.either(word, _BLOT) if word in self._short or not self._words.isdisjoint(parts) else word
