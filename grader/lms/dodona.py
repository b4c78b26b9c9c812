"""Dodona's export: by its `info.csv`, else by the form of its paths."""

import re

from grader.lms import limits
from grader.lms.claims import AttemptKey, Claim, Layout, Owner, shared_depth
from grader.lms.dates import read_date
from grader.lms.entry import SourceEntry
from grader.lms.sheet import read_sheet
from grader.lms.spelling import tidy
from grader.lms.vocabulary import Vocabulary, is_group
from grader.model.errors import Refusal

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]*")
_LEAST_ID = 50


def by_info(entries: list[SourceEntry]) -> Layout | None:
    # Deeper down, a student could hand in an info.csv of their own.
    depth = shared_depth(entries)
    info = next((entry for entry in entries if entry.parts[depth:] == ("info.csv",)), None)
    if info is None:
        return None
    records = _records(info)
    layout = Layout("dodona", index_files=["info.csv"])
    for entry in entries:
        if record := records.get(entry.parts[depth:]):
            layout.claims.append(_claim(entry, entry.parts[depth:], record))
        elif entry is not info:
            layout.rest.append(entry)
    return layout if layout.claims else None


def _records(info: SourceEntry) -> dict[tuple[str, ...], dict[str, str]]:
    try:
        sheet = read_sheet(info.peek(limits.TABLE_BYTES), {"filename", "id", "full_name"}.issubset)
    except Refusal:
        return {}
    if sheet is None:
        return {}
    rows = sheet.body.values()
    records = ({heading.text: field.text for heading, field in zip(sheet.header, row, strict=False)} for row in rows)
    return {tuple(map(tidy, r.get("filename", "").split("/"))): r for r in records if r.get("id")}


def _claim(entry: SourceEntry, parts: tuple[str, ...], record: dict[str, str]) -> Claim:
    def value(column: str) -> str:
        return tidy(record.get(column, ""))

    owner = Owner(value("id"), value("full_name") or value("id"), value("id"), value("username"), value("email"))
    base, dot, extension = parts[-1].rpartition(".")
    names = [*parts[:-1], base] if base != value("submission_id") else list(parts[:-1])
    others = [name for name in names if owner.name not in (name.strip(), _without_counter(name))]
    slugs = [name for name in others if _SLUG.fullmatch(name)] or others or [base]
    titles = [title for title in (value("name_nl"), value("name_en")) if title]
    attempt = None
    if entry.size or entry.problem or value("submission_id") or value("status"):
        number = int(value("submission_id")) if value("submission_id").isdecimal() else None
        attempt = AttemptKey(tuple(slugs), value("submission_id"), read_date(value("created_at")), number)
    return Claim(entry, owner, slugs[-1] + dot + extension, (slugs[-1], *titles, *slugs[-2::-1]), attempt)


def by_paths(entries: list[SourceEntry], vocabulary: Vocabulary, *, zipped: bool) -> Layout | None:
    """Only `.py` files, each under a full name and an exercise's slug."""
    files = [entry for entry in entries if not entry.hollow]
    if len(files) < len(entries) or not all(len(e.parts) > 1 and e.parts[-1].endswith(".py") for e in files):
        return None
    numbers = [int(entry.parts[-1][:-3]) for entry in files if entry.parts[-1][:-3].isdecimal()]
    # Students number their own files too, but from 1, and each of them anew.
    if numbers and (len(set(numbers)) < len(numbers) or max(numbers) < _LEAST_ID):
        return None
    paths: list[tuple[SourceEntry, tuple[str, ...], str]] = []
    for entry in files:
        base = entry.parts[-1][:-3]
        numbered = base.isdecimal() and len(entry.parts) > 2
        paths.append((entry, entry.parts[:-1], base) if numbered else (entry, (*entry.parts[:-1], base), ""))
    return _by_exercise(paths, vocabulary) or _by_student(paths, vocabulary, zipped)


def _by_exercise(paths: list[tuple[SourceEntry, tuple[str, ...], str]], vocabulary: Vocabulary) -> Layout | None:
    folders = {names[-2] for _, names, _ in paths}
    if not all(_SLUG.fullmatch(folder) and not is_group(folder) for folder in folders):
        return None
    if not _are_people({names[-1] for _, names, _ in paths}, vocabulary):
        return None
    # Else it is a wrapper around one file for each student, or a folder for each student.
    repeated = len({names[-1] for _, names, _ in paths}) < len({names for _, names, _ in paths})
    if not (
        repeated or any(_is_exercise(folder, vocabulary) for folder in folders) or any(number for _, _, number in paths)
    ):
        return None
    claims = [_bare(entry, names[-1], names[:-1], names[-2::-1], number) for entry, names, number in paths]
    return Layout("dodona", claims)


def _by_student(
    paths: list[tuple[SourceEntry, tuple[str, ...], str]], vocabulary: Vocabulary, zipped: bool
) -> Layout | None:
    depths = {
        max((i for i, name in enumerate(names) if not _SLUG.fullmatch(name)), default=-1) for _, names, _ in paths
    }
    depth = min(depths, default=-1)
    if len(depths) != 1 or depth < 0 or any(len(names) == depth + 1 for _, names, _ in paths):
        return None
    people = {names[depth] for _, names, _ in paths}
    if len({names[:depth] for _, names, _ in paths}) > 1 or not _are_people(people, vocabulary):
        return None
    # Instructors make such folders by hand too. In an export, files bear the exercises' names.
    slugs = {names[-1] for _, names, _ in paths}
    known = {slug for slug in slugs if _is_exercise(slug, vocabulary)}
    numbered = any(number for _, _, number in paths)
    # An export has empty files only where it has a file for every student and exercise.
    complete = len(paths) == len(people) * len(slugs)
    has_empty = not all(entry.size for entry, _, _ in paths)
    if not (numbered or (known and (complete or not has_empty) and (zipped or (len(known) > 1 and complete)))):
        return None
    claims = []
    for entry, names, number in paths:
        folders = (*names[-2:depth:-1], *names[:depth][::-1])
        claims.append(_bare(entry, names[depth], names[depth + 1 :], folders, number))
    return Layout("dodona", claims)


def _bare(entry: SourceEntry, person: str, track: tuple[str, ...], folders: tuple[str, ...], number: str) -> Claim:
    attempt = AttemptKey(track, number, number=int(number or 0)) if entry.size or entry.problem or number else None
    return Claim(entry, Owner(person, _without_counter(person)), f"{track[-1]}.py", folders, attempt)


def _is_exercise(slug: str, vocabulary: Vocabulary) -> bool:
    """A known exercise, or a title as Dodona spells it: `som-van-cijfers`, but not `taak-1`."""
    return bool(vocabulary.mentioned(slug)) or ("-" in slug and not vocabulary.is_impersonal(slug))


def _are_people(names: set[str], vocabulary: Vocabulary) -> bool:
    return 2 * sum(" " in name and vocabulary.is_person(name) for name in names) > len(names)


def _without_counter(name: str) -> str:
    return re.sub(r"(?<=.)-\d+$", "", name).strip()
