"""Folders that no platform made. Where the layout is in doubt, files go to different students.

That is the safe side: a student who is split in two shows in the overview, whereas two students who are taken for one
would run each other's code.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.code.definitions import defined_names
from grader.lms.claims import Claim, Layout, Owner, below
from grader.lms.entry import SourceEntry, is_work, python_name, stem
from grader.lms.spelling import words
from grader.lms.vocabulary import Vocabulary, is_group, is_support, may_be_a_class
from grader.model.text import decode

_MOST_FILES_OF_ONE = 20
_IMPORT = re.compile(r"^[ \t\"]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+([\w., ]*)", re.M)


def sort_plainly(
    entries: list[SourceEntry], vocabulary: Vocabulary, source: str, beside: Sequence[SourceEntry] = ()
) -> Layout:
    """`beside` is the platform's download to which these entries were added; its folders are not students."""
    sorter = _Sorter(entries, vocabulary, source)
    if not beside:
        sorter.unwrap(entries, 0)
        _join_by_name(sorter.layout, vocabulary)
        return sorter.layout
    theirs = {entry.parts[:end] for entry in beside for end in range(len(entry.parts))}
    by_folder = defaultdict(list)
    for entry in entries:
        depth = max(end for end in range(len(entry.parts)) if entry.parts[:end] in theirs)
        by_folder[entry.parts[:depth]].append(entry)
    for folder, inside in by_folder.items():
        sorter.divide(inside, len(folder), ())
    return sorter.layout


def _join_by_name(layout: Layout, vocabulary: Vocabulary) -> None:
    """Where a class names its files like `jan_ducci.py` and `jan_polka.py`, those two are one student's: `jan`."""
    names = {claim.owner: name for claim in layout.claims if (name := vocabulary.owner(claim.owner.name))}
    exercises: dict[tuple[tuple[str, ...], ...], set[str]] = defaultdict(set)
    spellings: dict[tuple[str, ...], str] = {}
    for owner, name in names.items():
        exercises[owner.scope, tuple(words(name))].add(vocabulary.mentioned(owner.name))
        spellings.setdefault(tuple(words(name)), name)
    if any(len(own) > 1 for own in exercises.values()):
        for index, claim in enumerate(layout.claims):
            if claim.owner in names:
                name = spellings[tuple(words(names[claim.owner]))]
                # The scope keeps them apart from a `jan.py` or a folder `jan`, which may be another Jan's.
                owner = replace(claim.owner, id=name, name=name, scope=(*claim.owner.scope, "joined"))
                layout.claims[index] = replace(claim, owner=owner, folders=(*claim.folders, claim.owner.name))


class _Sorter:
    def __init__(self, entries: list[SourceEntry], vocabulary: Vocabulary, source: str) -> None:
        self.layout = Layout("plain")
        self.vocabulary = vocabulary
        self.source = source
        self.work = {entry for entry in entries if is_work(entry)}

    def unwrap(self, entries: list[SourceEntry], depth: int) -> None:
        """Go down through wrapper folders to the class, which may be a class of one."""
        loose, folders = _children(entries, depth)
        if not self.work.isdisjoint(entries) and self._is_one_student(entries, depth):
            self._one_student(entries, depth)
            return
        busy = [inside for inside in folders.values() if not self.work.isdisjoint(inside)]
        if len(busy) == 1 and self.work.isdisjoint(loose) and (len(folders) == 1 or self._is_class(busy[0], depth + 1)):
            inside = set(busy[0])
            self.layout.rest += [entry for entry in entries if entry not in inside]
            self.unwrap(busy[0], depth + 1)
        else:
            self.divide(entries, depth, ())

    def divide(self, entries: list[SourceEntry], depth: int, scope: tuple[str, ...]) -> None:
        """Each file and folder here is a student, or a section: an exercise's or a group's folder of students."""
        loose, folders = _children(entries, depth)
        sections = self._sections(folders, depth)
        taken = set(folders) - sections
        for name, inside in folders.items():
            if name in sections:
                self.divide(inside, depth + 1, (*scope, name) if may_be_a_class(name) else scope)
            else:
                owner = Owner(name, name, group=" ".join(scope), scope=scope)
                self.layout.claims += [Claim(entry, owner, *below(entry, depth)) for entry in inside]
        # `jan.py` is "jan" before `jan.ipynb` is.
        for entry in sorted(loose, key=lambda entry: not entry.parts[-1].endswith(".py")):
            if entry not in self.work:
                self.layout.rest.append(entry)
                continue
            file, name = entry.parts[-1], stem(entry.parts[-1])
            owner = Owner(file, name, scope=(*scope, entry.path)) if name in taken else Owner(name, name, scope=scope)
            owner = replace(owner, group=" ".join(scope))
            taken.add(name)
            self.layout.claims.append(Claim(entry, owner, file, entry.parts[-2::-1]))

    def _sections(self, folders: dict[str, list[SourceEntry]], depth: int) -> set[str]:
        names = {name: self._names(inside, depth + 1) for name, inside in folders.items()}
        sections = {
            name
            for name in folders
            if self.vocabulary.exercise(name) and not all(map(self.vocabulary.is_impersonal, names[name]))
        }
        # `ducci_1` beside `ducci_2` are students.
        if len({self.vocabulary.exercise(name) for name in sections}) < len(sections):
            sections = set()
        # A folder with the same students is another exercise, even if it is not known here; an empty one is no student.
        students = {child for name in sections for child in names[name] if not self.vocabulary.is_impersonal(child)}
        sections |= {name for name in folders if 2 * len(names[name] & students) > len(names[name])}
        sections |= {name for name in folders if not names[name] and self.vocabulary.exercise(name)}
        labelled = set(filter(may_be_a_class, folders))
        proven = {name for name in labelled if self._holds_rivals(folders[name], depth + 1)}
        sections |= labelled if 2 * len(proven) >= len(labelled) else proven
        # One student's odd folder must not pass for a class, so most folders have to look like one.
        classes = {name for name, inside in folders.items() if self._is_crowd(name, names[name], inside, depth + 1)}
        return sections | classes if 2 * len(classes | sections) > sum(map(bool, names.values())) else sections

    def _names(self, entries: list[SourceEntry], depth: int) -> set[str]:
        """Of the files and folders at this depth that hold work."""
        return {stem(entry.parts[depth]) for entry in entries if entry in self.work}

    def _is_crowd(self, folder: str, names: set[str], entries: list[SourceEntry], depth: int) -> bool:
        if self.vocabulary.is_person(folder) or any(map(self.vocabulary.exercise, names)):
            return False
        personal = [name for name in names if not self.vocabulary.is_impersonal(name)]
        people = sum(map(self.vocabulary.is_person, personal))
        if len(personal) > _MOST_FILES_OF_ONE or (people > 1 and 2 * people > len(names)):
            return True
        return is_group(folder) and len(personal) > 1 and self.work.isdisjoint(_children(entries, depth)[0])

    def _holds_rivals(self, entries: list[SourceEntry], depth: int) -> bool:
        """Whether several files or folders here, under names that may be someone's, hold a version of one function."""
        defined: dict[str, set[str]] = defaultdict(set)
        for entry in entries:
            if entry in self.work and not self.vocabulary.is_impersonal(name := stem(entry.parts[depth])):
                # Programs define nothing, but in a folder each they go by the same file name.
                defined[name] |= _defined(entry) | set(entry.parts[depth + 1 :][-1:])
        return _most_shared(defined.values()) > 1

    def _is_class(self, entries: list[SourceEntry], depth: int) -> bool:
        folder = entries[0].parts[depth - 1]
        return self._is_crowd(folder, self._names(entries, depth), entries, depth)

    def _is_one_student(self, entries: list[SourceEntry], depth: int) -> bool:
        """One solution for each exercise, under names that are nobody's, with helpers and tests."""
        work = [entry for entry in entries if entry in self.work]
        if len(work) > _MOST_FILES_OF_ONE or (len(work) == 1 and len(work[0].parts) == 1):
            return False
        imported = _imported(work)
        folders = {name for entry in entries for name in entry.parts[depth : None if entry.hollow else -1]}
        with_work = {name for entry in work for name in entry.parts[depth:-1]}
        # Beside a solution, `data/` and `figuren/` say nothing; beside only folders, they may be students.
        doubtful = with_work if any(len(entry.parts) == depth + 1 for entry in work) else folders
        if not all(name in imported or self.vocabulary.is_impersonal(name) for name in doubtful):
            return False
        own = [entry for entry in work if imported.isdisjoint(map(stem, entry.parts[depth:]))]
        folder = entries[0].parts[depth - 1] if depth else ""
        is_personal = bool(folder) and not (self.vocabulary.is_impersonal(folder) or may_be_a_class(folder))
        # Outside a folder of her own, `an.py` that imports `bo.py` is using a classmate's work.
        if len(own) == 1 < len(work) and (is_personal or self.vocabulary.is_impersonal(stem(own[0].parts[-1]))):
            return True
        mains = [entry for entry in own if not is_support(stem(entry.parts[-1]))]
        if is_personal and mains and self._go_together(mains, folder):
            return True
        if not mains or not all(self.vocabulary.is_impersonal(stem(entry.parts[-1])) for entry in mains):
            return False
        exercises = [
            next(filter(None, (self.vocabulary.exercise(stem(name)) for name in entry.parts[::-1])), "")
            for entry in mains
        ]
        return len(set(exercises)) == len(exercises)

    def _go_together(self, files: list[SourceEntry], folder: str) -> bool:
        """Whether the files in a class's only folder are one student's, rather than a class in a wrapper."""
        defined = {file: _defined(file) for file in files}
        names = {file: " ".join(w for w in words(stem(file.parts[-1])) if w not in words(folder)) for file in files}
        odd = [file for file in files if not self.vocabulary.is_impersonal(names[file])]
        if not odd:
            # A draft beside the solution is usual; a row of `ducci (1).py`, `ducci (2).py` is a class.
            return _most_shared(defined.values()) <= 2
        if _most_shared(defined.values()) > 1 or any(self.vocabulary.is_person(stem(file.parts[-1])) for file in odd):
            return False
        has_solution = any(map(self.vocabulary.exercise, names.values()))
        return (has_solution and 2 * len(odd) <= len(files)) or (
            self.vocabulary.is_person(folder) and all(defined.values())
        )

    def _one_student(self, entries: list[SourceEntry], depth: int) -> None:
        around = entries[0].parts[:depth][::-1]
        name = next((name for name in around if not self.vocabulary.is_impersonal(name)), None)
        name = name or (around[-1] if around else self.source)
        for entry in entries:
            file = "" if entry.hollow else entry.parts[-1]
            self.layout.claims.append(Claim(entry, Owner(name, name), file, entry.parts[-2::-1]))


def _children(entries: list[SourceEntry], depth: int) -> tuple[list[SourceEntry], dict[str, list[SourceEntry]]]:
    loose, folders = [], defaultdict(list)
    for entry in entries:
        if len(entry.parts) > depth + 1 or (entry.hollow and len(entry.parts) > depth):
            folders[entry.parts[depth]].append(entry)
        elif not entry.hollow:
            loose.append(entry)
    return loose, dict(folders)


def _text(entry: SourceEntry) -> str:
    return decode(entry.peek())[0] if python_name(entry.parts[-1]) else ""


def _defined(entry: SourceEntry) -> set[str]:
    return set(defined_names(_text(entry), top_level=True)) - {"main"}


def _most_shared(sets: Iterable[set[str]]) -> int:
    """In how many of them the commonest name occurs."""
    return max(Counter(name for names in sets for name in names).values(), default=0)


def _imported(entries: Iterable[SourceEntry]) -> set[str]:
    """What these files import from each other. A student who is called `random.py` is nobody's helper."""
    names: set[str] = set()
    for entry in entries:
        for found in _IMPORT.finditer(_text(entry)):
            modules = [found[1]] if found[1] else found[2].split(",")
            names |= {re.split(r"[. ]", module.strip(". "))[0] for module in modules} - {stem(entry.parts[-1])}
    return names - sys.stdlib_module_names
