"""The report: one page that needs no network, and no script to be read."""

import base64
import hashlib
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from markupsafe import Markup

from grader.batch.similar.names import Aliases
from grader.batch.similar.table import aliases
from grader.batch.similar.works import Omission
from grader.model.base import Language
from grader.report import grammar, html, templating
from grader.report.highlight import highlight
from grader.report.message import Message
from grader.report.wording import phrase
from grader.similarity import scoring
from grader.similarity.compare import LEAST_PROGRAMS, Corpus, Match, Pair, Similarities, is_short
from grader.similarity.evidence import PairEvidence, explain, given_lines
from grader.similarity.signals import BINS
from grader.similarity.surface import Kind
from grader.similarity.work import ComparedWork

SHOWN = 50
_MOST_LINES, _MOST_COLUMNS, _MOST_QUOTED = 2000, 400, 90


class Page(NamedTuple):
    html: str
    policy: str
    """The Content-Security-Policy that allows its style sheet and its script, and nothing else."""


class ListedLine(NamedTuple):
    place: int
    """Counted through all of the work's files."""
    number: int
    code: Markup
    stretch: int
    """The number of the stretch that it is in, or 0."""
    opposite: int
    """For the first line of a stretch: the place of that in the other program."""
    given: bool


class Listing(NamedTuple):
    name: str
    lines: list[ListedLine]
    cut: bool


class WordedReason(NamedTuple):
    words: Message
    left: int = 0
    right: int = 0


class OverlapBar(NamedTuple):
    pairs: int
    height: float
    """From 0 to 1, on a logarithmic scale: a single pair must be seen beside a hundred thousand."""


def page(
    comparison: Similarities,
    title: str,
    language: Language,
    *,
    omissions: Sequence[Omission] = (),
    anonymous: bool = False,
    shown: int = SHOWN,
) -> Page:
    """`shown` is how many pairs get their programs side by side."""
    style, script = html.style("page.css", "similar.css"), (templating.STATIC / "similar.js").read_text("utf-8")
    policy = (
        f"{style.policy}; script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
    )
    members = [member for cluster in comparison.clusters for member in cluster.members]
    names = Aliases(members, aliases(comparison), language, anonymous)
    links = sorted((pair for cluster in comparison.clusters for pair in cluster.links), key=lambda pair: -pair.score)

    @cache
    def coloured(text: str) -> list[Markup]:
        rows = [grammar.short(row, _MOST_COLUMNS) for row in text.rstrip().split("\n")[:_MOST_LINES]]
        return [names.hidden_in(line) for line in highlight("\n".join(rows))]

    def listings(exercise: Corpus, work: ComparedWork, own: list[list[int]], other: list[list[int]]) -> list[Listing]:
        given = given_lines(exercise, work)
        stretch = {place: number for number, places in enumerate(own, 1) for place in places}
        opposite = {here[0]: there[0] for here, there in zip(own, other, strict=True)}
        found, before = [], 0
        for name, text in work.files.items():
            lines = [
                ListedLine(place, place - before, code, stretch.get(place, 0), opposite.get(place, 0), place in given)
                for place, code in enumerate(coloured(text), before + 1)
            ]
            found.append(Listing(name, lines, text.rstrip().count("\n") >= _MOST_LINES))
            before += text.count("\n") + 1
        return found

    def detail(match: Match) -> tuple[list[WordedReason], list[Listing], list[Listing]]:
        evidence = explain(match)
        left, right = [each.left for each in evidence.stretches], [each.right for each in evidence.stretches]
        sides = listings(match.exercise, match.left, left, right), listings(match.exercise, match.right, right, left)
        return _reasons(match, evidence, language), *sides

    text = templating.template("similar.html", language).render(
        comparison=comparison,
        title=title,
        language=language,
        css=style.css,
        script=Markup(script),
        policy=policy,
        names=names,
        anonymous=anonymous,
        omissions=omissions,
        worded=lambda reason: phrase(reason.key, language, **reason.fields),
        anchors={_ids(pair): f"p{number}" for number, pair in enumerate(links[:shown], 1)},
        unshown=max(len(links) - shown, 0),
        ids=_ids,
        detail=detail,
        bars=_bars,
        bins=BINS,
        short=[exercise.name for exercise in comparison.exercises if is_short(exercise)],
        least=LEAST_PROGRAMS,
        strong=scoring.STRONG,
        headline=headline(comparison, language),
    )
    return Page(text, policy)


def headline(comparison: Similarities, language: Language) -> Message:
    groups = sum(len(cluster.members) > 2 for cluster in comparison.clusters)
    return phrase(f"similar.{comparison.verdict}", language, pairs=len(comparison.clusters) - groups, clusters=groups)


def _ids(pair: Pair) -> tuple[str, str]:
    return pair.left.id, pair.right.id


def _bars(exercise: Corpus) -> list[OverlapBar]:
    top = math.log(2 * max(*exercise.histogram, 1))
    return [OverlapBar(count, math.log(2 * count) / top if count else 0) for count in exercise.histogram]


def _reasons(match: Match, evidence: PairEvidence, language: Language) -> list[WordedReason]:
    def say(key: str, **fields: object) -> Message:
        return phrase(f"similar.{key}", language, **fields)

    reasons = []
    if list(match.left.files.values()) == list(match.right.files.values()):
        reasons.append(WordedReason(say("identical")))
    elif evidence.stretches:
        lines = sum(len(stretch.left) for stretch in evidence.stretches)
        reasons.append(WordedReason(say("stretches", lines=lines, count=len(evidence.stretches))))
    few = "close" if evidence.has_close_copies else "two"
    if evidence.fragments > evidence.usual_fragments:
        reasons.append(
            WordedReason(say("fragments", few=few, count=evidence.fragments, usual=evidence.usual_fragments))
        )
    for quirk in evidence.quirks:
        who = say("only", few=few, others=quirk.others)
        quoted = {"text": grammar.short(quirk.text, _MOST_QUOTED), "answer": grammar.short(quirk.answer, _MOST_QUOTED)}
        key = "word" if quirk.kind == Kind.COMMENT and quirk.text.isalnum() else quirk.kind.name.lower()
        reasons.append(WordedReason(say(f"same-{key}", who=who, **quoted), quirk.left, quirk.right))
    if evidence.renamed:
        reasons.append(WordedReason(say("renamed", names=[f"{one} ↔ {other}" for one, other in evidence.renamed])))
    return reasons
