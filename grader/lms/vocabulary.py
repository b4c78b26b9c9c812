"""What a file's or folder's name is likely to stand for: an exercise, a person, a group, or nothing much."""

import re
from collections.abc import Iterable

from grader.lms.spelling import WORD, words

_SUPPORT = {
    *("helper", "helpers", "hulp", "hulpfuncties", "util", "utils", "tools", "functies", "functions", "lib"),
    *("test", "tests", "testen", "conftest", "init", "setup"),
}
_GENERIC = _SUPPORT | {
    *("oef", "oefening", "oefeningen", "opdracht", "opdrachten", "opgave", "taak", "huiswerk", "reeks", "week"),
    *("ex", "exercise", "exercises", "assignment", "task", "homework", "lab", "labo", "practicum", "project"),
    *("opl", "oplossing", "oplossingen", "solution", "solutions", "antwoord", "answer", "inzending", "submission"),
    *("main", "code", "src", "script", "programma", "program", "python", "pythonproject", "untitled", "notebook"),
    *("v", "versie", "version", "final", "definitief", "nieuw", "new", "oud", "old", "kopie", "copy", "mijn", "my"),
    *("werk", "work", "klad", "draft", "scratch", "backup", "poging", "attempt"),
    *("inzendingen", "submissions", "download", "downloads"),
}
_GROUP = {"groep", "group", "klas", "class", "section", "sectie"}


class Vocabulary:
    def __init__(self, exercises: Iterable[str]) -> None:
        self._exercises = sorted({tuple(words(name)) for name in exercises} - {()}, key=lambda name: (-len(name), name))

    def _split(self, name: str) -> tuple[str, list[str]]:
        """The exercise that the name mentions, if any, and its other words."""
        tokens = tuple(words(name))
        for exercise in self._exercises:
            for start in range(len(tokens) - len(exercise) + 1):
                if tokens[start : start + len(exercise)] == exercise:
                    return " ".join(exercise), [*tokens[:start], *tokens[start + len(exercise) :]]
        return "", list(tokens)

    def mentioned(self, name: str) -> str:
        return self._split(name)[0]

    def is_exactly_an_exercise(self, name: str) -> bool:
        return tuple(words(name)) in self._exercises

    def is_impersonal(self, name: str) -> bool:
        """`ducci`, `oef1_ducci`, `src` and `mijn oplossing` are; `jan_ducci`, `ducci_0123456` and `17` are not."""
        exercise, others = self._split(name)
        named = bool(exercise) or any(word in _GENERIC for word in others)
        return named and all(word in _GENERIC or (word.isdigit() and len(word) <= 2) for word in others)

    def exercise(self, name: str) -> str:
        """The exercise that the name stands for, or nothing."""
        return self.mentioned(name) if self.is_impersonal(name) else ""

    def owner(self, name: str) -> str:
        """`Jan Maes` for `Jan Maes - oef2 ducci`: what is left, as it is spelled, of a name with an exercise."""
        exercise = self.mentioned(name).split()
        spans = list(WORD.finditer(name))
        tokens = ["".join(words(span[0])) for span in spans]
        start = next((i for i in range(len(tokens)) if exercise and tokens[i : i + len(exercise)] == exercise), None)
        if start is None or self.is_impersonal(name):
            return ""
        dropped = set(range(start, start + len(exercise)))
        for index, token in enumerate(tokens[:-1]):
            if token in _GENERIC and tokens[index + 1].isdigit() and len(tokens[index + 1]) <= 2:
                dropped |= {index, index + 1}
        pieces = [
            name[spans[index - 1].end() if index else 0 : span.end()]
            for index, span in enumerate(spans)
            if index not in dropped
        ]
        return ("".join(pieces) + name[spans[-1].end() :]).strip(" _-.,")

    def is_person(self, name: str) -> bool:
        """A full name with capitals, a student number or an e-mail address."""
        exercise, others = self._split(name)
        if exercise or any(word in _GENERIC or word in _GROUP for word in others):
            return False
        names = re.split(r"[ _,]+", re.sub(r"-\d+$", "", name))
        capitals = sum(part[:1].isupper() for part in names)
        full_name = capitals >= 2 and not any(letter.isdigit() for part in names for letter in part)
        return full_name or bool(re.fullmatch(r"[A-Za-z]?\d{6,}|\S+@\S+", name))


def is_support(name: str) -> bool:
    """The name of a helper module or a file of tests."""
    tokens = words(name)
    return bool(tokens) and (tokens[0] in _SUPPORT or tokens[-1] in _SUPPORT)


def is_group(name: str) -> bool:
    return not _GROUP.isdisjoint(words(name))


def may_be_a_class(name: str) -> bool:
    """`klas A`, `1A`, `5WEWI` or `te laat`."""
    return is_group(name) or bool(re.fullmatch(r"\d ?[a-z]{1,6}\d?|te[ _-]?laat|late", name, re.I))
