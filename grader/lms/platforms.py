"""The downloads of Moodle, Canvas, Brightspace and Blackboard, which put the owner in a file's or folder's name."""

import html
import os
import re
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from itertools import pairwise

from grader.lms.claims import AttemptKey, Claim, Layout, Owner, below, shared_depth
from grader.lms.dates import has_half_day, read_date
from grader.lms.entry import SourceEntry, is_work, stem
from grader.lms.spelling import tidy
from grader.lms.types import Reason
from grader.lms.vocabulary import Vocabulary
from grader.model.text import decode

_MOODLE = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d*)_)?assignsubmission_(?P<plugin>[a-z]+)(?:_(?P<file>.*)|\.zip)?")
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_|late_)?anon_(?P<anon>[A-Za-z0-9]{5})|(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*))"
    r"_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?P<typed>text|link)\.html)"
)
# What Canvas adds to a file's name once `-1` to `-7` are taken.
_UUID = re.compile(r"(?<=.)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.|$)", re.I)
_BRIGHTSPACE = re.compile(r"(?P<id>\d+)-\d+ - (?P<rest>.+- .+)")
_BLACKBOARD = re.compile(
    r"(?P<head>.+?)_(?:attempt|poging|tentative|versuch)_(?P<date>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|(?P<info>\.txt))?",
    re.I,
)

Hit = tuple[SourceEntry, int, re.Match[str]]
"""An entry, and the depth at which its path names the owner."""


def recognise(entries: list[SourceEntry], vocabulary: Vocabulary) -> Layout | None:
    readers: list[tuple[re.Pattern[str], Callable[[list[Hit]], Layout]]] = [
        (_MOODLE, _moodle),
        (_BLACKBOARD, _blackboard),
        (_BRIGHTSPACE, _brightspace),
        (_CANVAS, lambda hits: _canvas(hits, vocabulary)),
    ]
    searched = [([hit for entry in entries if (hit := _find(pattern, entry))], read) for pattern, read in readers]
    top = shared_depth(entries)
    # The outermost names decide: inside a platform's folder, students call their files what they like.
    searched.sort(key=lambda pair: (min((depth for _, depth, _ in pair[0]), default=0), -len(pair[0])))
    for hits, read in searched:
        layout = read(hits)
        if not layout.claims:
            continue
        claimed = {claim.entry for claim in layout.claims}
        layout.rest = [entry for entry in entries if entry not in claimed]
        others = {entry.parts[top] for entry in layout.rest if is_work(entry)}
        unmistakable = layout.platform != "canvas" and any(depth <= top for _, depth, _ in hits)
        if unmistakable or len({claim.owner.id for claim in layout.claims}) >= len(others):
            if layout.platform == "brightspace":
                layout.index_files = ["index.html" for entry in layout.rest if entry.parts[-1] == "index.html"]
                layout.rest = [entry for entry in layout.rest if entry.parts[-1] != "index.html"]
            return layout
    return None


def names_an_owner(entry: SourceEntry) -> bool:
    return any(_find(pattern, entry) for pattern in (_MOODLE, _BLACKBOARD, _BRIGHTSPACE))


def _find(pattern: re.Pattern[str], entry: SourceEntry) -> Hit | None:
    for depth, part in enumerate(entry.parts):
        if found := pattern.fullmatch(part):
            return entry, depth, found
    return None


def _moodle(hits: list[Hit]) -> Layout:
    layout = Layout("moodle")
    for entry, depth, found in hits:
        name, number = found["name"].replace("_", " ").strip(), found["id"] or ""
        # Moodle writes a group's name as HTML, and then drops each `&` from it.
        shown = re.sub("(amp|lt|gt);", lambda entity: html.unescape(f"&{entity[0]}"), name)
        # A group's number can be someone's participant number in another download, so the name counts too.
        owner = Owner(number or shown or found[0], shown or number or found[0], lms_id=number, scope=(name,))
        ending = "_" if found[0].endswith("_") else ""
        feedback = f"{name}_{number}_assignsubmission_file{ending}" if number else ""
        remark = Reason("lms.typed-in") if found["plugin"] == "onlinetext" else None
        file, folders = below(entry, depth, found["file"] or "")
        layout.claims.append(Claim(entry, owner, file, folders, feedback_folder=feedback, remark=remark))
    return layout


def _canvas(hits: list[Hit], vocabulary: Vocabulary) -> Layout:
    layout = Layout("canvas")
    # `jan_2025_10_ducci.py` has the same form, but in Canvas an id has one name, and a student's files differ in name.
    people = {(found["id"], found["name"]) for _, _, found in hits if found["id"]}
    named = {(entry.parts[:depth], found["id"] or found["anon"], found["file"]) for entry, depth, found in hits}
    if len(people) > len(dict(people)) or 2 * len(named) <= len({found[0] for _, _, found in hits}):
        return layout
    versions = defaultdict(set)
    for _, user, file in named:
        versions[user, _without_counter(_UUID.sub("", file or ""))].add(file)
    for entry, depth, found in hits:
        user = found["id"] or found["anon"]
        file = _UUID.sub("", found["file"] or f"{found['typed']}.html")
        bare = _without_counter(file)
        # `oef-1.py` beside `oef-2.py` are two exercises; `ducci-1.py` beside `ducci-2.py` are two versions.
        siblings = versions[user, bare]
        counted = len(siblings) <= 1 or bare in siblings or vocabulary.mentioned(stem(bare))
        if counted and not vocabulary.is_exactly_an_exercise(stem(file)):
            file = bare
        late = Reason("lms.late") if found["late"] or found["late_anon"] else None
        number = found["attachment"] or "0"
        layout.claims.append(
            Claim(
                entry,
                Owner(user, found["name"] or user, lms_id=found["id"] or ""),
                *below(entry, depth, file),
                AttemptKey((*entry.parts[:depth], file), number, number=int(number)),
                remark=Reason("lms.typed-in") if found["typed"] else late,
            )
        )
    return layout


def _without_counter(file: str) -> str:
    return re.sub(r"(?<=.)(-[1-9]\d?)+(?=\.|$)", "", file, count=1)


def _brightspace(hits: list[Hit]) -> Layout:
    layout = Layout("brightspace")
    for entry, depth, found in hits:
        # Both the name and, in a flat download, the file may hold the separator. The date has a year.
        pieces = re.split(r"( ?- )", found["rest"])
        is_folder = entry.hollow or depth < len(entry.parts) - 1
        fallback = len(pieces) - 1 if is_folder else 2
        at = next((i for i in range(2, len(pieces), 2) if re.search(r"\d{4}", pieces[i])), fallback)
        end = len(pieces) if is_folder and not read_date(pieces[at]) else at + 1
        if end + 1 < len(pieces) and re.fullmatch(r"[\d:_. ]+([AP]M)?", pieces[end + 1]):
            end += 2
        written = "".join(pieces[at:end])
        date = read_date(written, day_first=not has_half_day(written))
        layout.claims.append(
            Claim(
                entry,
                Owner(found["id"], "".join(pieces[: at - 1]).strip() or found["id"], lms_id=found["id"]),
                *below(entry, depth, "".join(pieces[end + 1 :])),
                AttemptKey((*entry.parts[:depth], found[0].split(" ")[0]), written, date),
                feedback_folder=found[0][: found.start("rest")] + "".join(pieces[:end]),
                remark=None if date else Reason("lms.date-unreadable", {"date": written}),
            )
        )
    return layout


def _blackboard(hits: list[Hit]) -> Layout:
    layout = Layout("blackboard")
    people: dict[str, tuple[str, str]] = {}
    true_names: dict[str, str] = {}
    for entry, _, found in hits:
        if found["info"]:
            layout.index_files.append("Blackboard .txt")
            text = decode(entry.peek())[0]
            person = re.match(r"\s*[^:\n]{1,20}: *(.{0,200}?) *\(([^()\n]{1,200})\)\s*?(\n|\Z)", text[:500])
            if person and found["head"].lower().endswith("_" + person[2].lower()):
                people[found["head"]] = (found["head"][-len(person[2]) :], tidy(person[1]))
            # Whatever the labels' language, a file's own name is on the indented line above its name in the zip.
            listed = [tidy(name.strip()) for name in re.findall(r"^[\t ]+[^:\n]{1,40}: (.+)", text, re.M)]
            true_names.update((b, a) for a, b in pairwise(listed) if b.startswith(found["head"]))
    # Titles and usernames may both hold `_`. Without a .txt file, the title is what all names start with.
    heads = {found["head"] for _, _, found in hits}
    titles = {head[: -len(username) - 1] for head, (username, _) in people.items()}
    titles = titles or {os.path.commonprefix(list(heads)).rpartition("_")[0]}  # noqa: RUF071
    assignments = set()
    with_files = {(found["head"], found["date"]) for _, _, found in hits if not found["info"]}
    for entry, depth, found in hits:
        head = found["head"]
        if head not in people:
            title = max((title for title in titles if head.startswith(title + "_")), key=len, default="")
            username = (head[len(title) + 1 :] if title else head.rpartition("_")[2]) or head
            people[head] = (username, username)
        username, name = people[head]
        title = head[: -len(username) - 1]
        assignments.add(title)
        file, folders = below(entry, depth, true_names.get(found[0]) or found["file"] or "")
        layout.claims.append(
            Claim(
                entry,
                Owner(username, name or username, lms_id=username, username=username),
                "" if found["info"] else file,
                (*folders, title),
                AttemptKey((*entry.parts[:depth], title), found["date"], _timestamp(found["date"])),
                remark=None if (head, found["date"]) in with_files else Reason("lms.without-files"),
            )
        )
    layout.assignment = assignments.pop() if len(assignments) == 1 else ""
    return layout


def _timestamp(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
