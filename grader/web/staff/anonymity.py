"""A student's work without who they are."""

import builtins
import keyword
import re

from django.utils.crypto import salted_hmac
from pygments.lexers.python import PythonLexer
from pygments.token import Comment, String, is_token_subtype

from grader.lms.spelling import unaccented, words
from grader.web.models import Member

_WORD = re.compile(r"[^\W_]+")
_PARTICLES = {"van", "den", "der", "het", "ten", "ter"}
_PYTHON = {*dir(builtins), *keyword.kwlist}


def alias(member: Member) -> str:
    """The same every time, so that two markers can speak of one student, and in no order that a roster has."""
    return salted_hmac("alias", member.identifier).hexdigest()[:5].upper()


def masked(source: str, member: Member) -> str:
    """With the parts of their name and id blotted out, and every line where it was. `max` stays, even for a Max."""
    own = {word for word in words(f"{member.name} {member.identifier}") if len(word) > 2} - _PARTICLES
    own |= {"".join(words(member.name)), "".join(words(member.identifier))}
    # A short number in the code is far more often a value than an id.
    own = {word for word in own if len(word) > (4 if word.isdecimal() else 2)}

    def shown(word: re.Match[str]) -> str:
        return "xxx" if unaccented(word[0]) in own and word[0] not in _PYTHON else word[0]

    return _WORD.sub(shown, source)


def without_comments(source: str) -> str:
    """Also without docstrings, and with every line where it was. Pygments reads on where Python's tokenizer stops."""
    tokens = PythonLexer(stripnl=False).get_tokens(source)
    return "".join(
        "\n" * text.count("\n") if is_token_subtype(kind, Comment) or kind is String.Doc else text
        for kind, text in tokens
    )
