"""A folder, a zip or a single file, sorted into students."""

import os
import stat
import zipfile
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from grader.lms import dodona, export, limits, platforms
from grader.lms.archives import DAMAGE, InnerZips, list_zip
from grader.lms.claims import Layout
from grader.lms.entry import SourceEntry, is_other_archive, is_work, is_zip, python_name, stem
from grader.lms.folders import list_folder, name_on_disk, single_file
from grader.lms.plain import sort_plainly
from grader.lms.spelling import tidy
from grader.lms.students import gather, not_python
from grader.lms.types import Download
from grader.lms.vocabulary import Vocabulary
from grader.model.errors import Refusal


def read_download(path: Path, *, exercises: Iterable[str] = (), exclude: Iterable[Path] = ()) -> Download:
    """Raises Refusal if the source cannot be read or holds no student.

    `exercises` are the names (and titles) by which a folder can be an exercise's rather than a student's.
    `exclude` are files and folders to pass over, such as the output folder and the gradebook.
    """
    vocabulary = Vocabulary(exercises)
    clutter: Counter[str] = Counter()
    source = stem(tidy(name_on_disk(os.path.basename(os.path.abspath(path))))) or "source"
    with ExitStack() as resources:
        zips = InnerZips(clutter)
        resources.callback(zips.close)
        entries = _list(path, exclude, clutter, resources)
        outside = [entry for entry in entries if entry.parts[0] == ".."]
        entries = [entry for entry in entries if entry.parts[0] != ".."]
        entries = _open_downloads(entries, zips, vocabulary)
        layout = _sort(entries, vocabulary, source, zipped=path.is_file())
        students = gather(layout.claims, zips, vocabulary, source)
        if not students:
            found = [entry.path for entry in (*entries, *outside)]
            raise Refusal("lms.no-students", path=name_on_disk(str(path)), found=found[:5], count=len(found))
        clutter.update(layout.index_files)
        skipped = tuple(sorted(map(not_python, layout.rest + outside), key=lambda item: item.path))
        kinds = dict(sorted(clutter.items()))
        return Download(layout.platform, students, skipped, kinds, layout.assignment, resources.pop_all())


def _list(path: Path, exclude: Iterable[Path], clutter: Counter[str], resources: ExitStack) -> list[SourceEntry]:
    shown = name_on_disk(str(path))
    try:
        mode = path.stat().st_mode
        if stat.S_ISDIR(mode):
            return list_folder(path, exclude, clutter)
        if not stat.S_ISREG(mode) or is_other_archive(path.name):
            raise Refusal("lms.source-unknown", path=shown)
        file = resources.enter_context(path.open("rb"))
        if python_name(path.name) or not (is_zip(path.name) or file.read(2) == b"PK"):
            entry = single_file(path)
            if not is_work(entry):
                raise Refusal("lms.source-unknown", path=shown)
            return [entry]
    except (FileNotFoundError, NotADirectoryError) as error:
        raise Refusal("lms.source-missing", path=shown) from error
    except OSError as error:
        raise Refusal("lms.cannot-read", path=shown, reason=error.strerror) from error
    try:
        archive = resources.enter_context(zipfile.ZipFile(file))
    except DAMAGE as error:
        raise Refusal("lms.source-damaged", path=shown) from error
    if len(archive.infolist()) > limits.SOURCE_ENTRIES:
        raise Refusal("lms.source-too-large", path=shown, limit=limits.SOURCE_ENTRIES)
    return list_zip(lambda: archive, clutter)


def _open_downloads(entries: list[SourceEntry], zips: InnerZips, vocabulary: Vocabulary) -> list[SourceEntry]:
    """Where all the work lies in a few zips that hold a class each, go on as if they were folders."""
    if len(entries) > limits.ATTEMPT_FILES or platforms.recognise(entries, vocabulary):
        return entries
    work = [entry for entry in entries if is_work(entry)]
    if len(work) > limits.ATTEMPT_ZIPS or not all(is_zip(entry.parts[-1]) and not entry.problem for entry in work):
        return entries
    opened = [entry for entry in entries if entry not in work]
    for entry in work:
        try:
            inside = InnerZips(Counter()).entries(entry)
        except Refusal:
            return entries
        layout = _sort(inside, vocabulary, "", zipped=True)
        people = {claim.owner.name for claim in layout.claims}
        crowd = len(people) > 1 and all(map(vocabulary.is_person, people))
        # One student's own zip, with `An Maes/ducci.py` in it, has the form of a Dodona export too.
        if not {"plain": crowd and len(work) == 1, "dodona": len(people) > 1}.get(layout.platform, True):
            return entries
    for entry in work:
        folder = (*entry.parts[:-1], stem(entry.parts[-1]))
        opened += [replace(inner, parts=(*folder, *inner.parts)) for inner in zips.entries(entry)]
    return opened


def _sort(entries: list[SourceEntry], vocabulary: Vocabulary, source: str, *, zipped: bool) -> Layout:
    layout = (
        export.by_index(entries)
        or dodona.by_info(entries)
        or platforms.recognise(entries, vocabulary)
        or dodona.by_paths(entries, vocabulary, zipped=zipped)
    )
    if layout is None:
        return sort_plainly(entries, vocabulary, source)
    # What the instructor added by hand, such as a file that came by e-mail.
    added = sort_plainly(layout.rest, vocabulary, source, beside=[claim.entry for claim in layout.claims])
    layout.claims += [replace(c, owner=replace(c.owner, scope=("added", *c.owner.scope))) for c in added.claims]
    layout.rest = added.rest
    return layout
