"""A score in words: the verdict, the points, and how many tests passed.

Every report has these and one on right work has nothing else, so they are plain functions, like those of `grammar`.
"""

from grader.model import score
from grader.model.base import Language
from grader.model.result import PartResult, Result
from grader.report.grammar import number
from grader.report.message import Message

_GROUPS = {
    "shown": ("voorbeelden", "examples"),
    "generated": ("extra tests", "extra tests"),
    "hidden": ("verborgen tests", "hidden tests"),
}


def points(graded: Result | PartResult) -> float:
    """The score to show, or 0 where there is none."""
    return score.rounded(graded.score or 0, graded.max_score, passed=graded.status == "passed")


def verdict(result: Result, language: Language) -> Message:
    if result.status == "not-graded":
        return _say(language, "Niet nagekeken.", "Not graded.")
    if result.status == "passed" and any(finding.code == "syntax-error" for finding in result.findings):
        return _say(
            language,
            "Alle tests slagen, maar Python kan een deel van je bestand niet lezen.",
            "Every test passes, but Python cannot read part of your file.",
        )
    if result.status == "passed":
        return _say(language, "Alles klopt. Goed gedaan!", "Everything is right. Well done!")
    share = points(result) / result.max_score if result.max_score else 0
    if share >= 0.8:
        return _say(language, "Je bent er bijna.", "You are nearly there.")
    # A few lucky cases are no reason for praise.
    if share >= 0.2:
        return _say(language, "Een deel klopt al.", "Part of it works already.")
    return _say(language, "Het klopt nog niet.", "It is not right yet.")


def total(result: Result, language: Language) -> Message:
    earned, maximum = number(language, points(result)), number(language, result.max_score)
    if result.max_score == 1:
        return _say(language, f"{earned} van 1 punt", f"{earned} of 1 point")
    return _say(language, f"{earned} van de {maximum} punten", f"{earned} of {maximum} points")


def part_points(part: PartResult, language: Language) -> Message:
    return Message("" if part.score is None else f"{number(language, points(part))}/{number(language, part.max_score)}")


def counts(part: PartResult, language: Language) -> Message:
    passed, tests = part.passed, part.total
    if part.status == "not-graded":
        return _say(language, "niet nagekeken", "not graded")
    if part.status == "failed" and passed == tests:
        return _say(
            language,
            "de resultaten kloppen, maar de aanpak nog niet",
            "the results are right, but the approach is not yet",
        )
    if tests == 1 and passed:
        return _say(language, "de test is geslaagd", "the test passed")
    if tests == 1:
        return _say(language, "de test is niet geslaagd", "the test did not pass")
    if passed < tests:
        return _say(language, f"{passed} van de {tests} tests geslaagd", f"{passed} of {tests} tests passed")
    if tests == 2:
        return _say(language, "beide tests geslaagd", "both tests passed")
    return _say(language, f"alle {tests} tests geslaagd", f"all {tests} tests passed")


def groups(part: PartResult, language: Language) -> tuple[Message, ...]:
    """The counts by kind of case, where those say more than `counts`."""
    if part.status != "failed" or len(part.groups) < 2 or not 0 < part.passed < part.total:
        return ()
    return tuple(
        _say(language, *(f"{words} {passed}/{tests}" for words in _GROUPS[kind]))
        for kind, (passed, tests) in part.groups.items()
    )


def _say(language: Language, dutch: str, english: str) -> Message:
    return Message(dutch if language == "nl" else english)
