"""The works in this year's download and in earlier ones."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from grader.batch.plan import Planner, Solution
from grader.batch.selection import Selection
from grader.batch.similar.groups import read_groups, spellings
from grader.batch.similar.naming import UsualNames
from grader.batch.similar.request import SimilarRequest, name_of
from grader.code.decoding import decode
from grader.lms.download import read_download
from grader.lms.types import Download, File, Reason, Skipped, Student
from grader.model.errors import Refusal
from grader.similarity.work import Author, ComparedWork


class Omission(NamedTuple):
    """Something that was not compared."""

    author: Author | None
    path: str
    reason: Reason


class Collector:
    def __init__(self, request: SimilarRequest, selection: Selection) -> None:
        self._request = request
        self._selection = selection
        self.works: list[ComparedWork] = []
        self.omissions: list[Omission] = []

    def collect(self, exclude: Sequence[Path]) -> None:
        request = self._request
        names = self._selection.words()
        with read_download(request.source, exercises=names, exclude=[*exclude, *request.earlier]) as download:
            students = download.students
            self._usual = UsualNames(students)
            groups: Mapping[str, set[str]] = {}
            if request.groups:
                groups, unknown = read_groups(request.groups, students)
                self.omissions += [Omission(None, name, Reason("similar.groups-unknown")) for name in unknown]
            teams = {s.id: {f"self {s.id}", *(f"group {group}" for group in groups.get(s.id, ()))} for s in students}
            self._add(download, {s.id: Author(s.id, s.name, "student", frozenset(teams[s.id])) for s in students})
        selves: dict[str, set[str]] = defaultdict(set)
        for student in students:
            for spelling in spellings(student):
                selves[spelling] |= teams[student.id]
        taken = {student.id for student in students}
        for path in request.earlier:
            with read_download(path, exercises=names, exclude=[*exclude, request.source]) as download:
                source = name_of(path)
                while any(f"{source}/{student.id}" in taken for student in download.students):
                    source += "'"
                authors = {
                    s.id: Author(
                        f"{source}/{s.id}",
                        s.name,
                        "earlier",
                        frozenset(team for spelling in spellings(s) for team in selves.get(spelling, ())),
                        source,
                    )
                    for s in download.students
                }
                taken |= {author.id for author in authors.values()}
                self._add(download, authors)

    def _add(self, download: Download, authors: Mapping[str, Author]) -> None:
        self.omissions += [Omission(None, item.path, item.reason) for item in download.skipped if item.refused]
        for student, by_exercise in self._sorted(download):
            author, before = authors[student.id], len(self.omissions)
            self.omissions += [Omission(author, item.path, item.reason) for item in student.skipped if item.refused]
            works = [ComparedWork(author, name, self._read(author, files)) for name, files in by_exercise.items()]
            works = [work for work in works if work.files]
            if not works and len(self.omissions) == before and author.role == "student":
                self.omissions.append(Omission(author, "", student.absent or Reason("similar.no-work")))
            self.works += works

    def _sorted(self, download: Download) -> Iterator[tuple[Student, Mapping[str, Sequence[File]]]]:
        """Each student's files by exercise, the solution first."""
        if not self._selection.chosen:
            yield from ((student, self._usual.sort(student.files)) for student in download.students)
            return
        for plan in Planner(self._selection.chosen, self._selection.known).plan(download)[1]:
            files: dict[str, Sequence[File]] = {
                name: (work.file, *work.helpers) for name, work in plan.work.items() if isinstance(work, Solution)
            }
            # No mark depends on it here, so where it is not clear which file is the solution, they all count.
            used = {file.path for own in files.values() for file in own}
            rest = [file for file in plan.student.files if file.path not in used]
            files |= {name: rest for name, work in plan.work.items() if isinstance(work, Skipped)}
            yield plan.student, files

    def _read(self, author: Author, files: Sequence[File]) -> dict[str, str]:
        texts: dict[str, str] = {}
        for file in files:
            try:
                source = decode(file.read())
            except Refusal as refusal:
                self.omissions.append(Omission(author, file.path, Reason(refusal.key, refusal.fields)))
                continue
            if not source.text.strip():
                (finding,) = source.findings
                why = Reason("similar.unusable", {"code": finding.code, "cause": finding.cause, **finding.fields})
                self.omissions.append(Omission(author, file.path, why))
            elif source.text not in texts.values():
                texts[file.path if file.name in texts else file.name] = source.text
        return texts
