import inspect

import pytest
from harness import ROOT, run
from hypothesis import example, given
from hypothesis import strategies as st

from grader.cli.check import command
from grader.cli.checking import check
from grader.cli.entry import plain_check

WORDS = "-e --exercise -f --format -o --lang --python --no-hints --with -h -- - -x -fjson a.py b json en de".split()  # noqa: SIM905
HEAVY = {
    *("bs4", "click", "distributed", "hashlib", "hypothesis", "jinja2", "latex2mathml", "markdown_it"),
    *("msgspec", "multiprocessing", "numpy", "pygments", "rich", "subprocess", "tomllib", "xlsxwriter", "yaml"),
    *("zipfile", "grader.batch", "grader.diagnose", "grader.repair.edits", "grader.lms", "grader.exercise.loader"),
}
RIGHT = ROOT / "exercises/ducci/reference.py"


@given(st.lists(st.sampled_from([["a.py"], ["-f", "json"], ["--lang", "en"], ["-e", "b"], *zip(WORDS)]), max_size=5))
@example([["-", "-e", "a", "-e", "b", "--no-hints", "-o", "r.html", "--python", "p"]])
@example([["a.py", "-f", "de", "-f", "json"]])
def test_a_plain_call_means_what_click_takes_it_to_mean(pieces):
    arguments = [word for piece in pieces for word in piece]
    if (given := plain_check(["check", *arguments])) is not None:
        call = inspect.signature(check).bind(**given)
        call.apply_defaults()
        assert call.arguments == command.make_context("check", arguments).params


@pytest.mark.parametrize(
    ("arguments", "stdin", "allowed"),
    [
        (["--help"], None, {"click"}),
        (["check", "--help"], None, {"click"}),
        (["check", RIGHT, "-e", "ducci"], None, {"msgspec"}),
        (["check", RIGHT, "-f", "json"], None, {"msgspec"}),
        (["check", RIGHT, "-f", "html"], None, {"msgspec", "jinja2", "hashlib"}),
        (
            ["check", "-", "-e", "ducci"],
            "def volgende(reeks): return reeks",
            {"msgspec", "jinja2", "hashlib", "grader.diagnose", "grader.repair.edits"},
        ),
    ],
)
def test_the_heavy_modules_that_a_student_waits_for(arguments, stdin, allowed):
    run(*arguments, stdin=stdin)  # Fills the cache.
    times = run(*arguments, stdin=stdin, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in times.splitlines()}
    assert "grader.cli.entry" in imported
    assert imported & HEAVY <= allowed
