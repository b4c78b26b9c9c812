"""Numbers, lists and type names in Dutch and English: the filters that `wording` describes."""

from collections.abc import Callable, Iterable, Sized
from functools import partial

from grader.model.base import Language, Text, in_language
from grader.report.message import TICK, Message

_CONJUNCTIONS = {"nl": {"and": "en", "or": "of"}, "en": {"and": "and", "or": "or"}}
_ORDINALS = {
    "nl": ("eerste", "tweede", "derde", "vierde", "vijfde", "zesde", "zevende", "achtste", "negende", "tiende"),
    "en": ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"),
}
# Singular and plural, in Dutch and then in English.
_TYPES = {
    "int": ("een geheel getal", "gehele getallen", "an integer", "integers"),
    "float": ("een kommagetal", "kommagetallen", "a float", "floats"),
    "complex": ("een complex getal", "complexe getallen", "a complex number", "complex numbers"),
    "bool": ("een boolean", "booleans", "a boolean", "booleans"),
    "str": ("een string", "strings", "a string", "strings"),
    "list": ("een lijst", "lijsten", "a list", "lists"),
    "tuple": ("een tuple", "tuples", "a tuple", "tuples"),
    "set": ("een set", "sets", "a set", "sets"),
    "frozenset": ("een frozenset", "frozensets", "a frozenset", "frozensets"),
    "dict": ("een dictionary", "dictionary's", "a dictionary", "dictionaries"),
    "range": ("een range", "ranges", "a range", "ranges"),
    "array": ("een NumPy-array", "NumPy-arrays", "a NumPy array", "NumPy arrays"),
    "generator": ("een generator", "generators", "a generator", "generators"),
    "function": ("een functie", "functies", "a function", "functions"),
    "builtin_function_or_method": ("een functie", "functies", "a function", "functions"),
    "method": ("een methode", "methodes", "a method", "methods"),
    "type": ("een type", "types", "a type", "types"),
    "module": ("een module", "modules", "a module", "modules"),
    "NoneType": (f"{TICK}None{TICK}",) * 4,
}
_OTHER_TYPE = ("een {}-object", "{}-objecten", "an object of type {}", "objects of type {}")


def number(language: Language, value: float, decimals: int = 2) -> str:
    """With the language's decimal mark, and without trailing zeros."""
    text = str(value) if isinstance(value, int) else f"{value:.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if "." in text else text
    return text.replace(".", ",") if language == "nl" else text


def choose(count: float | Sized, one: str, many: str) -> str:
    return one if (len(count) if isinstance(count, Sized) else count) == 1 else many


def plural(language: Language, count: float | Sized, one: str, many: str) -> str:
    return f"{number(language, len(count) if isinstance(count, Sized) else count)} {choose(count, one, many)}"


def ordinal(language: Language, place: int) -> str:
    if 1 <= place <= 10:
        return _ORDINALS[language][place - 1]
    if language == "nl":
        return f"{place}e"
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"


def code(value: object) -> str:
    return f"{TICK}{value}{TICK}"


def listed(language: Language, items: Iterable[object], conjunction: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {_CONJUNCTIONS[language].get(conjunction, conjunction)} {words[-1]}"


def codes(language: Language, items: Iterable[object], conjunction: str = "and") -> str:
    return listed(language, map(code, items), conjunction)


def a_type(language: Language, name: str, several: bool = False) -> str:
    index = 2 * (language == "en") + several
    return _TYPES[name][index] if name in _TYPES else _OTHER_TYPE[index].format(code(name))


def text(language: Language, words: Text | str) -> str:
    return words if isinstance(words, str) else in_language(words, language)


def written(language: Language, words: Text | str) -> str:
    return Message.written(text(language, words)).marked()


def short(value: object, limit: int = 60) -> str:
    whole = str(value)
    return whole if len(whole) <= limit else whole[: limit - 1] + "…"


def filters(language: Language) -> dict[str, Callable[..., str]]:
    jobs = (number, plural, ordinal, listed, codes, a_type, text, written)
    bound = {job.__name__: partial(job, language) for job in jobs}
    return {**bound, "types": partial(a_type, language, several=True), "choose": choose, "code": code, "short": short}
