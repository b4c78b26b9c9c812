import re
import textwrap

import pytest
import yaml
from harness import ROOT, write
from hypothesis import given
from hypothesis import strategies as st

from grader.exercise import loader
from grader.model.errors import ExerciseError

GOOD = """\
format: 1
title: Dubbel
functions:
  dubbel:
    points: 2
    cases: |
      >>> dubbel('é')
      'éé'
"""


def problems(folder, text, **files):
    with pytest.raises(ExerciseError) as caught:
        loader.load(write(folder, {"exercise.yaml": text, **files}))
    return [(problem.line, problem.message) for problem in caught.value.problems]


@pytest.mark.parametrize(
    ("old", "new", "line", "mend"),
    [
        ("points: 2", "pionts: 2", 5, "did you mean `points`?"),
        ("points: 2", "points: 2\n    points: 3", 6, "duplicate key `points`, also on line 5"),
        ("points: 2", "points: 1,5", 5, "write `1.5`"),
        ("points: 2", "points: yes", 5, "must be a number"),
        ("points: 2", "points: -1", 5, "at least 0"),
        ("points: 2", "aliases: double", 5, "write `[double]`"),
        ("points: 2", "arguments: unchange", 5, "did you mean `unchanged`?"),
        ("points: 2", "forbid: [sort]", 5, "a method is written `.sort`"),
        ("points: 2", "limits: {seconds: 0,5}", 5, "a comma ends the value"),
        ("points: 2", "generate: {args: {x: integers()}}", 5, "needs a `reference`"),
        ("    points: 2", "\tpoints: 2", 5, "spaces, not tabs"),
        ("title: Dubbel", "title: Dubbel: deel 2", 2, "put quotes around"),
        ("title: Dubbel", "title: [Dubbel]", 2, "put it in quotes"),
        ("title: Dubbel", "title: !!python/object/apply:os.getcwd []", 2, "for a tag"),
        ("title: Dubbel", "reference: ../secret.py", 2, "outside the exercise's folder"),
        ("title: Dubbel", "reference: exercise.yml", 2, "did you mean `exercise.yaml`?"),
        ("title: Dubbel", "setup: |\n  import math\n  import", 4, "not Python"),
        ("title: Dubbel", "files: {../x.txt: hallo}", 2, "inside the working folder"),
        ("format: 1", "format: 2", 1, "reads format 1, not 2"),
        ("format: 1\n", "", 1, "needs `format: 1`"),
        ("cases: |", "cases:", 7, "needs `|`"),
        ("cases: |", "cases: >", 6, "write `|`"),
        ("dubbel('é')", "dubbel('é'", 7, "not Python"),
        (">>> dubbel", "dubbel", 7, "starts with `>>> `"),
        ("      'éé'\n", "", 7, "states no result"),
        ("  dubbel:", "  dubbel(x):", 4, "without brackets"),
    ],
)
def test_a_fault_gives_its_line_and_a_mend(tmp_path, old, new, line, mend):
    found = problems(tmp_path, GOOD.replace(old, new))
    assert any(at == line and mend in message for at, message in found), found


def test_all_faults_come_at_once(tmp_path):
    text = GOOD.replace("title", "titel").replace("points: 2", "points: veel")
    assert [line for line, _ in problems(tmp_path, text)] == [2, 5]


def test_text_stays_as_typed(tmp_path):
    text = "format: 1\ntitle: no\nprogram:\n  cases:\n    - {stdin: 1.10, args: [007, off, ~], stdout: 2026-01-02}\n"
    exercise = loader.load(write(tmp_path, {"exercise.yaml": text}))
    [draft] = exercise.parts[0].cases
    assert exercise.suite.title == {"nl": "no"}
    assert (draft.case.trial.stdin, draft.case.trial.steps[0].argv) == ("1.10", ("007", "off", "~"))
    assert draft.stated[0].expected.output == "2026-01-02"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_however_it_was_saved(tmp_path, encoding, line_end):
    clean = loader.load(write(tmp_path, {"exercise.yaml": GOOD}))
    saved = loader.load(write(tmp_path, {"exercise.yaml": GOOD.replace("\n", line_end).encode(encoding)}))
    assert (saved.suite, saved.parts) == (clean.suite, clean.parts)


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)), "1,000,000 values"),
        ("a: " + "[" * 100_000, "60 levels"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(2000)), "60 levels"),
        ("a: &a [*a]", "no finished anchor"),
        ("# " + "x" * 8_000_000, "larger than 8 MB"),
        ("format: 1\ntitle: \x07", "control character"),
        ("", "empty"),
    ],
    ids=["alias bomb", "depth", "depth by alias", "cycle", "size", "control", "empty"],
)
def test_past_a_limit_comes_a_refusal(tmp_path, text, refusal):
    assert refusal in problems(tmp_path, text.encode())[0][1]


def cases_of(folder, session):
    text = "format: 1\nreference: r.py\nclasses:\n  K:\n    cases: |\n" + textwrap.indent(
        textwrap.dedent(session), " " * 6
    )
    return loader.load(write(folder, {"exercise.yaml": text, "r.py": ""})).parts[0].cases


def test_steps_that_share_a_variable_are_one_case(tmp_path):
    session = """\
        >>> from math import pi
        >>> K(pi)
        >>> a = K(1)
        >>> b = K(2)
        >>> a.plus(b)
        >>> K(3)
        >>> a = K(4)
        >>> for _ in range(2):
        ...     a.groei(pi)
        >>> a.stand
    """
    assert [[step.source for step in draft.case.trial.steps] for draft in cases_of(tmp_path, session)] == [
        ["from math import pi", "K(pi)"],
        ["a = K(1)", "b = K(2)", "a.plus(b)"],
        ["K(3)"],
        ["from math import pi", "a = K(4)", "for _ in range(2):\n    a.groei(pi)", "a.stand"],
    ]


def test_a_hint_leaves_the_call(tmp_path):
    [draft] = cases_of(tmp_path, ">>> K('# hint: nee')  # hint: Denk aan #.\n")
    assert (draft.case.trial.steps[0].source, draft.case.hint) == ("K('# hint: nee')", {"nl": "Denk aan #."})


SAMPLES = [path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("exercises/*/exercise.yaml"))]
BESIDES = {path.name: path.read_bytes() for path in ROOT.glob("exercises/*/*.*") if path.name != "exercise.yaml"}
SPLINTERS = [*"[]{}:,|>&*!#'\"\n\t-\0\\é", "  ", "<<: ", ">>> ", "... ", "or: ", "~", "1e999", "? ", "---\n", "\\ud800"]


@given(
    st.sampled_from(SAMPLES),
    st.lists(st.tuples(st.integers(0, 3000), st.integers(0, 30), st.sampled_from(SPLINTERS)), min_size=1, max_size=2),
)
def test_any_damage_loads_or_is_explained(tmp_path_factory, text, damage):
    for start, length, splinter in damage:
        start %= len(text) + 1
        text = text[:start] + splinter + text[start + length :]
    folder = tmp_path_factory.getbasetemp() / "damaged"
    write(folder, {"exercise.yaml": text.encode(), **BESIDES})
    exercise, problems = loader.read(folder)
    last_line = len(text.splitlines()) + 2
    for problem in problems:
        assert problem.message and problem.file == str(folder / "exercise.yaml") and 1 <= problem.line <= last_line
    if not problems:
        # Nothing was passed over in silence: an ordinary reader finds the same parts, with no more cases.
        written = yaml.load(text, yaml.BaseLoader)
        parts = {**(written.get("functions") or {}), **(written.get("classes") or {})}
        assert [draft.part.name for draft in exercise.parts if draft.part.kind != "program"] == list(parts)
        for draft, keys in zip(exercise.parts, parts.values(), strict=False):
            lines = {stated.line for case in draft.cases for stated in case.stated}
            assert len(lines) >= len(re.findall(r"(?m)^>>> \w", f"{keys.get('cases')}\n{keys.get('hidden')}"))
