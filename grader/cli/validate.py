"""`grader validate`: every problem of one or more exercises, or of a course."""

import sys
from pathlib import Path

import click

from grader.cli import exits, options
from grader.model.errors import Refusal
from grader.sandbox import Sandbox


@click.command("validate")
@click.argument("exercises", nargs=-1, required=True, metavar="EXERCISE|COURSE...")
@options.python
def command(exercises: tuple[str, ...], python: str | None) -> None:
    """List every problem of each EXERCISE, with file and line.

    A COURSE is a course.yaml, or the folder that holds one. The exercises of its assignments are checked with it.

    Exit code: 0 nothing wrong, 1 problems found, 2 wrong call, 3 the grader failed.
    """
    faulty = False
    with exits.explained("en"), Sandbox(python) as sandbox:
        from grader.authoring.validate.run import validate
        from grader.authoring.wording import counted, harmless, problem_line
        from grader.report import console

        courses = {name: path for name in exercises if (path := _course_file(name))}
        paths = folders(tuple(name for name in exercises if name not in courses))
        for course in dict.fromkeys(courses.values()):
            sound, own = _check_course(course)
            faulty |= not sound
            paths += own
        for path in {path.resolve(): path for path in paths}.values():
            problems, notes, suite = validate(path, sandbox)
            lines = [*map(problem_line, problems), *(problem_line(note, "note: ") for note in notes)]
            if problems or not suite:
                faulty = True
                lines.append(f"{path}: {counted(len(problems), 'problem')}")
            else:
                cases = counted(sum(len(part.cases) for part in suite.parts), "case")
                lines.append(f"{path}: ok ({counted(len(suite.parts), 'part')}, {cases})")
            console.write(harmless("\n".join(lines)) + "\n")
    sys.exit(exits.NOT_OK if faulty else exits.OK)


def _course_file(name: str) -> Path | None:
    path = Path(name)
    if path.is_dir():
        return (
            path / "course.yaml" if (path / "course.yaml").is_file() and not (path / "exercise.yaml").exists() else None
        )
    return path if path.suffix.lower() in (".yaml", ".yml") and path.name != "exercise.yaml" else None


def _check_course(path: Path) -> tuple[bool, list[Path]]:
    """Whether it is sound, and the folders of its exercises."""
    from grader.authoring.wording import counted, harmless, problem_line
    from grader.course_files.reader import CourseError, read_course
    from grader.report import console

    try:
        found = read_course(path)
    except CourseError as error:
        lines = [*map(problem_line, error.problems), f"{path}: {counted(len(error.problems), 'problem')}"]
        console.write(harmless("\n".join(lines)) + "\n")
        return False, []
    sizes = counted(len(found.course.assignments), "assignment"), counted(len(found.exercises), "exercise")
    console.write(harmless(f"{path}: ok ({', '.join(sizes)})") + "\n")
    return True, [folder for folder in found.exercises.values() if (folder / "exercise.yaml").is_file()]


def folders(exercises: tuple[str, ...]) -> list[Path]:
    """Where their authors' files are. Among several, a loose file is passed over, as `exercises/*` may name one."""
    from grader.exercise import catalogue

    loose = [name for name in exercises if Path(name).is_file() and Path(name).suffix not in (".yaml", ".zip")]
    paths = [catalogue.find(name) for name in [name for name in exercises if name not in loose] or exercises]
    for path in paths:
        if not (path / "exercise.yaml").is_file():
            raise Refusal("authoring.is-pack", path=str(path))
    return list(dict.fromkeys(paths))
