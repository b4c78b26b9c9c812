import json
from datetime import UTC, datetime
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import run, write

from grader.course_files.reader import CourseError, read_course
from grader.model.errors import Refusal

SAMPLE = Path(__file__).parents[2] / "course.yaml"


@pytest.fixture
def course(tmp_path):
    def read(week, top="", **options):
        lines = "".join(f"    {line}\n" for line in week.split("\n"))
        (tmp_path / "course.yaml").write_text(f"format: 1\n{top}assignments:\n  week1:\n{lines}", encoding="utf-8")
        return read_course(tmp_path / "course.yaml", **options)

    return read


def test_the_sample():
    found = read_course(SAMPLE)
    week = found.course.assignments["week1"]
    assert (week.exercises, week.maximum, week.late.per_day) == ({"ducci": 12, "polka": 8}, 20, 0.1)
    assert week.due == datetime(2027, 2, 15, 21, tzinfo=UTC)
    assert found.course.assignments["examen"].due == datetime(2027, 6, 14, 10, tzinfo=UTC)
    assert found.exercises["ducci"] == SAMPLE.parent / "exercises" / "ducci"


def test_a_list_takes_the_exercises_own_points(course):
    assert course("exercises: [ducci, polka]").course.assignments["week1"].exercises == {"ducci": 10, "polka": 10}


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("2027-02-15", "2027-02-15 22:59:59"),
        ("2027-2-5 9:00", "2027-02-05 08:00"),
        ("2027-02-15T22:00:00Z", "2027-02-15 22:00"),
        ("'2027-02-15 22:00 +03:00'", "2027-02-15 19:00"),
    ],
)
def test_deadlines(course, written, utc):
    week = course(f"exercises: [ducci]\ndue: {written}").course.assignments["week1"]
    assert week.due == datetime.fromisoformat(utc).replace(tzinfo=UTC)


@pytest.mark.parametrize(
    ("week", "line", "words"),
    [
        ("exercises: [duci]", 4, "did you mean `ducci`"),
        ("exercises: [../ducci]", 4, "no exercise `../ducci`"),
        ("exercises: [ducci, ducci]", 4, "twice"),
        ("exercises: {ducci: 0}", 3, "worth any points"),
        ("exercises: {ducci: -1}", 4, "at least 0"),
        ("exercises: [ducci]\ndue: 01/02/2027", 5, "year-month-day"),
        ("exercises: [ducci]\ndue: 2027-15-02 22:00", 5, "year-month-day"),
        ("exercises: [ducci]\ndue: 2027-02-30 22:00", 5, "year-month-day"),
        ("exercises: [ducci]\ndeu: 2027-02-15", 5, "did you mean `due`"),
        ("exercises: [ducci]\nopens: 2027-03-01\ndue: 2027-02-15", 6, "before it opens"),
        ("exercises: [ducci]\nlate: {per_day: 10%}", 5, "needs a `due`"),
        ("exercises: [ducci]\ndue: 2027-02-15\nlate: {per_day: 0.1}", 6, "percentage"),
        ("exercises: [ducci]\ndue: 2027-02-15\nlate: {until: 2027-02-14}", 6, "before `due`"),
        ("exercises: [ducci]\ncounts: first", 5, "`last`"),
    ],
)
def test_a_problem_names_its_line(course, week, line, words):
    with pytest.raises(CourseError) as caught:
        course(week)
    (problem,) = caught.value.problems
    assert problem.line == line
    assert words in problem.message


def test_an_unknown_timezone(course):
    with pytest.raises(CourseError, match="no timezone"):
        course("exercises: [ducci]", "timezone: Brussel\n")


def test_one_assignment_does_not_wait_for_the_exercises_of_another(tmp_path):
    path = tmp_path / "course.yaml"
    path.write_text("format: 1\nassignments:\n  a: {exercises: [ducci]}\n  b: {exercises: [later]}\n")
    assert list(read_course(path, only="a").course.assignments) == ["a"]
    with pytest.raises(Refusal, match="unknown-assignment"):
        read_course(path, only="c")


def test_validate_and_schema_cover_the_course(tmp_path):
    write(tmp_path, {"course.yaml": "format: 1\nassignments:\n  a:\n    exercises: [dellers]\n"})
    done = run("validate", "course.yaml", cwd=tmp_path)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "course.yaml: 1 problem")
    assert done.stdout.startswith("course.yaml:4: ")
    write(tmp_path, {"course.yaml": "format: 1\nassignments:\n  a:\n    exercises: [delers]\n"})
    done = run("validate", ".", cwd=tmp_path)
    assert (done.returncode, done.stdout.count(": ok (")) == (0, 2)
    validator = jsonschema.Draft202012Validator(json.loads(run("schema", "course").stdout))
    validator.validate(yaml.safe_load(SAMPLE.read_text(encoding="utf-8")))
    assert not validator.is_valid({"format": 1, "assignments": {"a": {"exercises": [], "deu": ""}}})


@pytest.mark.parametrize("page", ["course-format.md", "instructors.md"])
def test_the_course_in_the_docs_is_sound(tmp_path, page):
    text = (SAMPLE.parent / "docs" / page).read_text(encoding="utf-8")
    write(tmp_path, {"course.yaml": text.split("```yaml\n")[1].split("```")[0]})
    assert read_course(tmp_path / "course.yaml").course.assignments["week1"].maximum == 20
