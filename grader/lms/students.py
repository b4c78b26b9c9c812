"""From claims to students: open their zips, tell Python from the rest, and set earlier attempts aside."""

from collections import Counter, defaultdict
from datetime import datetime

from msgspec.structs import replace

from grader.lms import limits
from grader.lms.archives import InnerZips
from grader.lms.claims import AttemptKey, Claim, Owner
from grader.lms.entry import SourceEntry, is_disguised_python, is_other_archive, is_zip, python_name, stem
from grader.lms.spelling import words
from grader.lms.types import File, Reason, Skipped, Student
from grader.lms.vocabulary import Vocabulary
from grader.model.errors import Refusal


def gather(claims: list[Claim], zips: InnerZips, vocabulary: Vocabulary, source: str) -> tuple[Student, ...]:
    by_owner: dict[tuple[str, tuple[str, ...]], list[Claim]] = defaultdict(list)
    for claim in claims:
        by_owner[claim.owner.id, claim.owner.scope].append(claim)
    taken = {wanted for wanted, _ in by_owner}
    copies: Counter[str] = Counter()
    students = []
    # A platform's id comes first, so that it is never the one to get a number.
    for (wanted, _), own in sorted(by_owner.items(), key=lambda item: (not item[1][0].owner.lms_id, item[0])):
        unique = wanted
        while copies[wanted] and unique in taken:
            copies[wanted] += 1
            unique = f"{wanted}-{copies[wanted]}"
        copies[wanted] = copies[wanted] or 1
        taken.add(unique)
        students.append(_student(replace(own[0].owner, id=unique), own, zips, vocabulary, source))
    return tuple(sorted(students, key=lambda student: (words(student.name), student.id)))


def not_python(entry: SourceEntry) -> Skipped:
    if entry.problem:
        return Skipped(entry.path, entry.problem, refused=True)
    return Skipped(entry.path, Reason("lms.empty-folder" if entry.hollow else "lms.not-python"))


def _by_age(claims: list[Claim]) -> tuple[list[Claim], list[list[Claim]], list[Skipped]]:
    """Those of the latest attempt on each track, those of each other attempt (newest first), and the rest."""
    tracks: dict[tuple[str, ...], dict[AttemptKey, list[Claim]]] = defaultdict(lambda: defaultdict(list))
    skipped = []
    for claim in claims:
        if claim.attempt:
            tracks[claim.attempt.track][claim.attempt].append(claim)
        else:
            skipped.append(Skipped(claim.entry.path, Reason("lms.placeholder")))
    latest: list[Claim] = []
    older: dict[AttemptKey, list[Claim]] = {}
    for attempts in tracks.values():
        if len(attempts) > 1 and any(attempt.date is None and attempt.number is None for attempt in attempts):
            reason = Reason("lms.attempts-undated", {"dates": sorted(attempt.label for attempt in attempts)})
            skipped += [Skipped(c.entry.path, reason, refused=True) for own in attempts.values() for c in own if c.name]
        else:
            latest += attempts.pop(max(attempts, key=_age))
            older |= attempts
    return latest, [older[attempt] for attempt in sorted(older, key=_age, reverse=True)], skipped


def _count_attempts(claims: list[Claim]) -> int:
    if not any(claim.name for claim in claims):
        return 0
    keys = {claim.attempt for claim in claims if claim.attempt}
    return max(Counter(key.track for key in keys).values(), default=0)


def _student(owner: Owner, claims: list[Claim], zips: InnerZips, vocabulary: Vocabulary, source: str) -> Student:
    latest, older, skipped = _by_age(claims)
    current = _Contents(latest, zips, vocabulary, source)
    skipped += current.skipped
    earlier: list[File] = []
    for own in older:
        contents = _Contents(own, zips, vocabulary, source)
        earlier += contents.files
        # What is wrong with an attempt that does not count stands in the way of nothing.
        skipped += [Skipped(item.path, Reason("lms.earlier-attempt")) for item in contents.skipped]

    absent = None
    if not current.files:
        refusal = next((item.reason for item in skipped if item.refused), None)
        if refusal or earlier:
            absent = refusal or Reason("lms.latest-without-python")
        else:
            absent = Reason("lms.no-python" if current.skipped else "lms.no-submission")
    remarks = {repr(claim.remark): claim.remark for claim in latest if claim.remark}
    return Student(
        owner.id,
        owner.name,
        files=tuple(current.files),
        earlier=tuple(earlier),
        attempts=_count_attempts(claims),
        skipped=tuple(sorted(skipped, key=lambda item: item.path)),
        absent=absent,
        remarks=tuple(remarks.values()),
        lms_id=owner.lms_id,
        username=owner.username,
        email=owner.email,
        feedback_folder=next((claim.feedback_folder for claim in (*latest, *claims) if claim.feedback_folder), ""),
        date=max((claim.attempt for claim in latest if claim.attempt), key=_age, default=AttemptKey()).date,
        group=owner.group,
        other=tuple(current.other),
    )


def _age(attempt: AttemptKey) -> tuple[int, datetime, str]:
    return attempt.number or 0, (attempt.date or datetime.min).replace(tzinfo=None), attempt.label


class _Contents:
    """The files of one attempt, with its zips opened."""

    def __init__(self, claims: list[Claim], zips: InnerZips, vocabulary: Vocabulary, source: str) -> None:
        self.skipped: list[Skipped] = []
        self._zips = zips
        self._zips_left, self._zip_bytes_left = limits.ATTEMPT_ZIPS, limits.ATTEMPT_ZIP_BYTES
        self._python: list[Claim] = []
        self._other: list[Claim] = []
        self._source = source
        self.other: list[File] = []
        for claim in claims:
            if claim.name:
                self._add(claim, 0)
        self._unmask(vocabulary)
        self._limit()
        self.files = [self._file(claim) for claim in sorted(self._python, key=lambda claim: claim.entry.path)]

    def _file(self, claim: Claim) -> File:
        entry, key = claim.entry, claim.attempt or AttemptKey()
        folders = (*claim.folders, self._source)
        return File(entry.path, claim.name, folders, key.date, entry.load, (*key.track, key.label), claim.exercise)

    def _add(self, claim: Claim, depth: int) -> None:
        entry, name = claim.entry, python_name(claim.name)
        limit = limits.NOTEBOOK_BYTES if name and name.endswith(".ipynb") else limits.PYTHON_BYTES
        if entry.problem:
            self._refuse(entry, entry.problem)
        elif name and entry.size > limit:
            self._refuse(entry, Reason("lms.too-large", {"limit": limit // limits.MB}))
        elif name:
            self._python.append(replace(claim, name=name))
        elif is_other_archive(claim.name):
            self._refuse(entry, Reason("lms.other-archive"))
        elif is_zip(claim.name):
            try:
                inside = self._open(entry, depth)
            except Refusal as refusal:
                self._refuse(entry, Reason(refusal.key, refusal.fields))
                return
            for inner in inside:
                folders = (*inner.parts[-2::-1], stem(claim.name), *claim.folders)
                self._add(replace(claim, entry=inner, name=inner.parts[-1], folders=folders), depth + 1)
        else:
            self._other.append(claim)

    def _open(self, entry: SourceEntry, depth: int) -> list[SourceEntry]:
        if depth >= limits.ZIP_DEPTH:
            raise Refusal("lms.zip-too-deep", limit=limits.ZIP_DEPTH)
        if entry.size <= limits.ZIP_BYTES:
            self._zips_left -= 1
            self._zip_bytes_left -= entry.size
        if self._zips_left < 0 or self._zip_bytes_left < 0:
            raise Refusal("lms.too-many-zips", limit=limits.ATTEMPT_ZIPS, size=limits.ATTEMPT_ZIP_BYTES // limits.MB)
        inside = [inner for inner in self._zips.entries(entry) if not inner.hollow]
        if not inside:
            self.skipped.append(Skipped(entry.path, Reason("lms.empty-zip")))
        if problem := next((inner.problem for inner in inside if inner.problem), None):
            raise Refusal(problem.key, **problem.fields)
        if sum(inner.size for inner in inside) > limits.ZIP_UNPACKED_BYTES:
            raise Refusal("lms.zip-bomb", limit=limits.ZIP_UNPACKED_BYTES // limits.MB)
        return inside

    def _unmask(self, vocabulary: Vocabulary) -> None:
        """Code in a `.txt` file counts, but never as a rival to a real Python file."""
        covered = {vocabulary.mentioned(stem(claim.name)) for claim in self._python}
        for claim in self._other[: limits.ATTEMPT_FILES]:
            wanted = not covered or vocabulary.mentioned(stem(claim.name)) not in {"", *covered}
            if wanted and is_disguised_python(claim.entry, claim.name):
                self._python.append(replace(claim, name=stem(claim.name) + ".py"))
            else:
                self.skipped.append(not_python(claim.entry))
                if claim.entry.size <= limits.PYTHON_BYTES:
                    self.other.append(self._file(claim))
        if more := self._other[limits.ATTEMPT_FILES :]:
            reason = Reason("lms.more-not-python", {"count": len(more) - 1})
            self.skipped.append(Skipped(more[0].entry.path, reason) if len(more) > 1 else not_python(more[0].entry))

    def _limit(self) -> None:
        size = sum(claim.entry.size for claim in self._python)
        if len(self._python) > limits.ATTEMPT_FILES or size > limits.ATTEMPT_PYTHON_BYTES:
            fields = {"limit": limits.ATTEMPT_FILES, "size": limits.ATTEMPT_PYTHON_BYTES // limits.MB}
            reason = Reason("lms.too-many-files", {"count": len(self._python), **fields})
            self._refuse(self._python[0].entry, reason)
            self._python = []

    def _refuse(self, entry: SourceEntry, reason: Reason) -> None:
        self.skipped.append(Skipped(entry.path, reason, refused=True))
