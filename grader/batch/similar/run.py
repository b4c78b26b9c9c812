"""One run of `grader similar`."""

import os

from grader.batch import cores
from grader.batch.last_run import LastRun, Subject, read_last_run, way
from grader.batch.location import REPORTS, folder_for
from grader.batch.selection import select
from grader.batch.similar import given, output
from grader.batch.similar.page import headline, page
from grader.batch.similar.request import SimilarRequest, name_of
from grader.batch.similar.table import pairs_csv
from grader.batch.similar.works import Collector
from grader.model import cache
from grader.model.errors import Refusal
from grader.report.message import Message
from grader.report.wording import phrase
from grader.similarity.compare import compare


def run(request: SimilarRequest) -> list[Message]:
    """Gives what to tell the instructor. That holds no names, since a terminal may be on a projector."""
    selection, language = select(request.exercises, request.assignment, request.course), request.language
    subject = Subject(request.assignment or "", tuple(selection.chosen))
    folder = request.output or folder_for(
        request.source,
        selection,
        "-similar",
        lambda each: read_last_run(each).source in ("", way(each, request.source)),
    )
    if any(os.path.realpath(folder) == os.path.realpath(path) for path in (request.source, *request.earlier)):
        raise Refusal("batch.folder-is-source", path=str(folder))
    if any(os.path.realpath(request.source) == os.path.realpath(path) for path in request.earlier):
        raise Refusal("similar.earlier-is-source", path=str(request.source))
    output.check(folder)
    paths = {name: selection.paths[name] for name in selection.chosen}
    starters = [given.read_starter(path) for path in request.starters]
    handed_out = {name: given.read(path) for name, path in paths.items()}

    own = [
        REPORTS,
        cache.folder(),
        folder,
        *request.starters,
        *filter(None, [request.groups]),
        *selection.paths.values(),
    ]
    collector = Collector(request, selection)
    collector.collect(own)
    works = collector.works
    if not any(work.author.role == "student" for work in works):
        raise Refusal("similar.no-programs", path=str(request.source))
    if request.behaviour:
        from grader.batch.similar.behaviour import with_wrong_answers

        works = with_wrong_answers(works, paths, request, [request.source, *request.earlier, *own])
    handed_in = {work.exercise for work in works if work.author.role == "student"}
    works += [each.reference for each in handed_out.values() if each.reference]
    sources = {name: starters + (handed_out[name].sources if handed_out else []) for name in handed_in}
    comparison = compare((work for work in works if work.exercise in handed_in), sources, jobs=cores.usable())

    title = request.assignment or name_of(request.source)
    report = page(
        comparison, title, language, omissions=collector.omissions, anonymous=request.anonymous, shown=request.show
    )
    compared = tuple(sorted({(work.author.id, work.exercise) for work in works if work.author.role == "student"}))
    this_run = LastRun(way(folder, request.source), subject, compared)
    copy = output.write(folder, {output.PAGE: report.html, output.TABLE: pairs_csv(comparison)}, this_run)
    students = sum(author.role == "student" for author in comparison.authors)
    return [
        phrase("similar.compared", language, students=students, omissions=len(collector.omissions)),
        headline(comparison, language),
        *([phrase("batch.earlier-copy", language, path=str(copy))] if copy else []),
        phrase("similar.written", language, page=str(folder / output.PAGE), table=str(folder / output.TABLE)),
    ]
