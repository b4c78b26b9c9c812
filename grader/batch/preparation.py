"""All that a run settles before it grades: who is in the class, which work counts, and where the marks go."""

import contextlib
from pathlib import Path

from msgspec.structs import replace

from grader.batch import location
from grader.batch.decisions import Decisions
from grader.batch.history import FEEDBACK_COLUMN, GRADEBOOK, History, column_key, read_history
from grader.batch.last_run import LastRun, Subject, follow, read_last_run, way
from grader.batch.marking import Marker, markers
from grader.batch.plan import Plan, Planner
from grader.batch.request import Request
from grader.batch.roster import Roster
from grader.batch.selection import Selection
from grader.batch.upload import Target, choose_targets
from grader.course.types import DEFAULT_TIMEZONE, Assignment
from grader.course_files.decisions import read_decisions
from grader.exercise import catalogue
from grader.lms.folders import name_on_disk
from grader.lms.gradebook import Gradebook, read_gradebook
from grader.lms.types import Download, Reason
from grader.model.base import Data
from grader.model.errors import Refusal
from grader.model.suite import Suite
from grader.sandbox import Sandbox


class Prepared(Data, frozen=True):
    download: Download
    assignment: Assignment
    """Without `-a` it has no name and no deadline, and each exercise counts for its own points."""
    is_guessed: bool
    """The exercises are whatever was handed in."""
    suites: dict[str, Suite]
    roster: Roster
    markers: list[Marker]
    remarks: list[Reason]
    """On decisions that were passed over."""
    folder: Path
    last_run: LastRun
    this_run: LastRun
    """What the next run will find."""
    decisions: Path | None
    """The file that was given, or else that of the last run."""
    history: History
    gradebook: Gradebook | None
    targets: list[Target]


def prepare(request: Request, selection: Selection, download: Download, sandbox: Sandbox) -> Prepared:
    gradebook = _gradebook(request.gradebook) if request.gradebook else None
    roster = Roster(download, gradebook)
    decisions = None
    if request.decisions:
        timezone = selection.assignment.timezone if selection.assignment else DEFAULT_TIMEZONE
        decisions = Decisions(read_decisions(request.decisions, timezone), roster, selection)
    exercises, plans = Planner(selection.chosen, selection.known).plan(download, decisions.picks if decisions else None)
    suites = {name: catalogue.load(selection.paths[name], sandbox) for name in exercises}
    assignment = selection.assignment or Assignment("", {name: suite.max_score for name, suite in suites.items()})
    if decisions:
        decisions.check(assignment)

    work = {(plan.student.id, exercise) for plan in plans for exercise in plan.attempts}
    folder = request.output or location.default_folder(request.source, selection, work)
    last_run, subject = read_last_run(folder), Subject(assignment.name, tuple(exercises))
    given = way(folder, request.decisions) if request.decisions else ""
    this_run = LastRun(way(folder, request.source), subject, tuple(sorted(work)), given)
    if last_run.decisions and not (request.decisions or request.no_decisions) and last_run.goes_on_in(this_run):
        # An option that is forgotten must not undo what the teacher has decided.
        if not (path := follow(folder, last_run.decisions)).is_file():
            raise Refusal("batch.decisions-gone", path=name_on_disk(str(path)))
        return prepare(replace(request, decisions=path, output=folder), selection, download, sandbox)
    history = read_history(folder)
    targets = []
    if gradebook:
        history.remember_names(gradebook)
        titles = [download.assignment, assignment.name, *assignment.title.values()]
        targets = choose_targets(request, gradebook, suites, titles, history)
        if not selection.chosen and len(exercises) > 1 and targets[0].exercise is None:
            raise _which_exercises(exercises, plans)
        for target in targets:
            own = Subject(assignment.name, (target.exercise,)) if target.exercise else subject
            history.use_for(column_key(gradebook, target.column), own)
        history.use_for(FEEDBACK_COLUMN, subject)
    return Prepared(
        download=download,
        assignment=assignment,
        is_guessed=not selection.chosen,
        suites=suites,
        roster=roster,
        markers=markers(assignment, roster, plans),
        remarks=decisions.remarks if decisions else [],
        folder=folder,
        last_run=last_run,
        this_run=this_run,
        decisions=request.decisions,
        history=history,
        gradebook=gradebook,
        targets=targets,
    )


def _gradebook(path: Path) -> Gradebook:
    gradebook = read_gradebook(path)
    return read_history(path.parent).with_names(gradebook) if path.name == GRADEBOOK else gradebook


def _which_exercises(exercises: list[str], plans: list[Plan]) -> Refusal:
    """One stray file would otherwise raise the maximum of everyone's total."""
    from grader.course_files.reader import read_course

    counts = {name: sum(name in plan.latest for plan in plans) for name in exercises}
    common = [name for name in exercises if 2 * counts[name] >= max(counts.values())]
    assignments = []
    with contextlib.suppress(Refusal):
        listed = read_course().course.assignments.items()
        assignments = [name for name, assignment in listed if set(assignment.exercises) == set(common)]
    return Refusal("batch.which-total", counts=counts, common=common, assignments=assignments)
