import pytest
from harness import ROOT, run

HEAVY = {
    *("bs4", "distributed", "django", "hypothesis", "jinja2", "latex2mathml", "markdown_it", "multiprocessing"),
    *("numpy", "pygments", "rich", "tomllib", "xlsxwriter", "yaml", "dateutil"),
    *("grader.batch", "grader.diagnose", "grader.repair.edits", "grader.lms", "grader.exercise.loader"),
}
RIGHT = ROOT / "exercises/ducci/reference.py"


@pytest.mark.parametrize(
    ("arguments", "stdin", "allowed"),
    [
        (["--help"], None, set()),
        (["check", "--help"], None, set()),
        (["check", RIGHT, "-e", "ducci"], None, {"bs4"}),
        (["check", RIGHT, "-f", "html"], None, {"bs4", "jinja2", "pygments", "tomllib"}),
        (
            ["check", "-", "-e", "ducci"],
            "def volgende(reeks): return reeks",
            {"bs4", "jinja2", "tomllib", "grader.diagnose", "grader.repair.edits"},
        ),
    ],
)
def test_the_heavy_modules_that_a_student_waits_for(arguments, stdin, allowed):
    run(*arguments, stdin=stdin)  # Fills the cache.
    times = run(*arguments, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1", "FORCE_COLOR": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in times.splitlines()}
    assert "grader.cli.main" in imported
    assert imported & HEAVY <= allowed


def test_a_plain_folder_needs_no_library_for_courses_or_dates(tmp_path):
    arguments = ["batch", RIGHT, "-e", "ducci", "-o", tmp_path / "out", "--regrade", "--allow-limited"]
    run(*arguments)  # Fills the cache.
    times = run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in times.splitlines()}
    assert imported & HEAVY == {"bs4", "grader.batch", "grader.lms", "jinja2", "pygments", "tomllib", "xlsxwriter"}
