"""Finds the solution among whatever a student has handed in."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from grader.code.decoding import MAX_NOTEBOOK_BYTES, decode
from grader.code.definitions import defined_names
from grader.lms import limits
from grader.lms.archives import InnerZips
from grader.lms.claims import Claim, Owner
from grader.lms.entry import SourceEntry, stem
from grader.lms.folders import list_folder, name_on_disk
from grader.lms.spelling import tidy
from grader.lms.students import gather
from grader.lms.types import File, Student
from grader.lms.vocabulary import Vocabulary
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.model.result import Finding
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.report.wording import phrase

_MAX_NAMED = 5


class _HandedIn(NamedTuple):
    file: File
    content: bytes
    defined: set[str]
    """Its functions and classes."""
    imported: set[str]
    """Every word in its `import` lines."""

    @property
    def module(self) -> str:
        return stem(self.file.name)


def find(
    suite: Suite, work: Path, language: Language, *, only: Sequence[str] | None = None, name: str | None = None
) -> tuple[Submission, list[Finding]] | Finding:
    """The submission with the remarks on its choice, or the reason that there is none."""
    if name and work.is_file():
        with open(work, "rb") as stream:
            return Submission(name, stream.read(MAX_NOTEBOOK_BYTES + 1)), []
    entries = [entry for entry in list_folder(work, (), Counter()) if not entry.hollow] if work.is_dir() else []
    if only is not None:
        wanted = {tidy(name_on_disk(path)) for path in only}
        entries = [entry for entry in entries if {"/".join(entry.parts), entry.parts[0]} & wanted]
    vocabulary = Vocabulary([suite.name])
    claims = [Claim(entry, Owner("", ""), entry.parts[-1], entry.parts[-2::-1]) for entry in entries]
    students = gather(claims, InnerZips(Counter()), vocabulary, "")
    if not students or not students[0].files:
        return _without_python(students[0] if students else None, entries, language)
    candidates = [candidate for file in students[0].files if (candidate := _candidate(file))]
    if not candidates:
        return _unopened(students[0].files[0].path, phrase("lms.damaged", language).bare())
    return _chosen(suite, candidates, vocabulary)


def _without_python(
    student: Student | None, entries: list[SourceEntry], language: Language
) -> tuple[Submission, list[Finding]] | Finding:
    if refused := next((item for item in student.skipped if item.refused), None) if student else None:
        # Its first sentence says what is wrong; any other is advice for a teacher.
        words = phrase(refused.reason.key, language, **refused.reason.fields).bare()
        return _unopened(refused.path, re.split(r"(?<=\.) ", words)[0])
    if len(entries) == 1 and not entries[0].path.lower().endswith(".zip") and entries[0].size <= limits.NOTEBOOK_BYTES:
        # A program in a file of any name, or else a document that grading will tell for what it is.
        return Submission(entries[0].path, entries[0].load()), []
    return Finding("not-graded", None, "no-file")


def _unopened(path: str, reason: str) -> Finding:
    return Finding("not-graded", None, "unopened", {"path": path, "reason": reason})


def _candidate(file: File) -> _HandedIn | None:
    try:
        content = file.read()
    except Refusal:
        return None
    text = decode(content).text
    defined = defined_names(text, top_level=True)
    imports = " ".join(re.findall(r"^[ \t]*+(?:from|import)[ \t]([^\n#]*)", text, re.M))
    return _HandedIn(file, content, set(defined), set(re.findall(r"\w+", imports)))


def _chosen(suite: Suite, candidates: list[_HandedIn], vocabulary: Vocabulary) -> tuple[Submission, list[Finding]]:
    """By what the files hold and are called. Never by their scores, or a student could hand in ten guesses."""
    asked = [set(suite.names_of(part.name)) for part in suite.parts if part.kind != "program"]

    def count(names: set[str]) -> int:
        return sum(bool(spellings & names) for spellings in asked)

    def beside(one: _HandedIn) -> list[_HandedIn]:
        return [other for other in candidates if other is not one and other.file.folders == one.file.folders]

    def offers(one: _HandedIn) -> int:
        return count(one.defined.union(*(other.defined for other in beside(one) if other.module in one.imported)))

    def is_imported(one: _HandedIn) -> bool:
        return any(one.module in other.imported for other in beside(one) if not _is_test(other))

    def is_main_file(one: _HandedIn) -> bool:
        """Where some parts have a `file`: whether it has the rest, which may be the program that imports those."""
        homes = {part.file.removesuffix(".py") for part in suite.parts if part.file}
        if not homes or one.module in homes or _is_test(one):
            return False
        return any(
            homes & one.imported if part.kind == "program" else one.defined.intersection(suite.names_of(part.name))
            for part in suite.parts
            if not part.file
        )

    def rank(one: _HandedIn) -> tuple[object, ...]:
        named = vocabulary.is_exactly_an_exercise(one.module) and (offers(one) > 0 or not asked)
        fit = (named, offers(one), count(one.defined), not _is_test(one), not is_imported(one))
        name = (bool(vocabulary.mentioned(one.module)), one.file.name.endswith(".py"))
        return (is_main_file(one), *fit, *name, -len(one.file.folders))

    best = max(candidates, key=rank)
    helpers = [other for other in beside(best) if other.file.name.endswith(".py") and other.module.isidentifier()]
    rivals = [
        other.file.path
        for other in candidates
        if other is not best
        and other.content != best.content
        and not (_is_test(other) or is_imported(other))
        and (count(other.defined) or not offers(best))
    ]
    fields = {"chosen": best.file.path, "others": rivals[:_MAX_NAMED]}
    remarks = [Finding("several-files", None, fields=fields, remark=True)] if rivals else []
    return Submission(best.file.path, best.content, {other.module: other.content for other in helpers}), remarks


def _is_test(candidate: _HandedIn) -> bool:
    return bool(re.fullmatch(r"(?i)tests?(_.*)?|.*_tests?|conftest|__init__", candidate.module))
