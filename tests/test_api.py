import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from harness import ROOT, run, write

import grader
from grader.report.json import schema

EXERCISE = """
    format: 1
    title: {nl: Dubbel, en: Double}
    functions:
      dubbel:
        cases: |
          >>> dubbel(2)
          4
        hidden: |
          >>> dubbel(424242)
          848484
    """
WRONG = "def dubbel(x):\n    print(x)\n    return x * x\n"


@pytest.fixture(scope="module")
def warm():
    with grader.Grader() as warm:
        yield warm


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("api") / "dubbel", {"exercise.yaml": EXERCISE})


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("example", blocks("api.md", "python"), ids=lambda example: "example")
def test_the_examples_in_the_docs_run(example):
    exec(example, {})


def test_the_docs_name_the_whole_api_and_every_field():
    api, fields = ((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("api.md", "result-format.md"))
    assert [name for name in grader.__all__ if f"`{name}" not in api or not getattr(grader, name)] == []
    types = (grader.Result, grader.PartResult, grader.CaseResult, grader.Finding)
    assert [name for kind in types for name in kind.__struct_fields__ if f"`{name}`" not in fields] == []
    jsonschema.validate(json.loads(*blocks("result-format.md", "json")), schema())


def test_importing_the_package_imports_nothing_else():
    code = "import sys, typing; before = set(sys.modules); import grader; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split() == ["grader"]
    assert not hasattr(grader, "no_such_name")


def test_a_result_is_the_students_unless_staff_asks(warm, folder):
    exercise = warm.load_exercise(folder)
    assert (exercise.name, exercise.parts, exercise.title("en")) == ("dubbel", ("dubbel",), "Double")
    result, staff = warm.grade(exercise, WRONG), warm.grade(exercise, WRONG, for_staff=True)
    assert result.score == staff.score == 0.5
    assert "424242" in repr(staff) and "424242" not in repr(result) + repr(exercise)
    assert grader.render(staff, "json") == grader.render(result, "json")


def test_it_gives_what_the_command_gives(warm, folder, tmp_path):
    file = write(tmp_path, {"mijn.py": "def dubbel(x):\n    print(2 * x)\n"}) / "mijn.py"
    result = warm.grade(folder, file)
    printed = run("check", file, "-e", folder, "-f", "json", "--lang", "en").stdout
    assert grader.render(result, "json", "en") == printed
    [part] = result.parts
    assert grader.explain(part.findings[0], part, "en") == json.loads(printed)["parts"][0]["findings"][0]["message"]


def test_a_source_is_text_or_bytes_with_its_modules(warm, folder):
    helper = "def dubbel(x):\r\n    return 2 * x  # Zoë\r\n"
    assert warm.grade(folder, helper.encode("utf-16")).status == "passed"
    assert warm.grade(folder, "from hulp import *  # \ud800", modules={"hulp": helper}).status == "passed"


def test_a_time_limit_skips_what_does_not_fit(warm, folder):
    result = warm.grade(folder, "import time\ndubbel = lambda x: time.sleep(5) or 2 * x", time_limit=1)
    # On a busy machine the grader cannot tell who used up the time.
    assert (result.status, result.findings[0].code) in [("failed", "time-limit"), ("not-graded", "not-graded")]
    assert result.parts[0].passed < 2


def test_wrong_calls_name_their_cause(warm, folder, tmp_path):
    result = warm.grade(folder, "")
    closed = grader.Grader()
    closed.close()
    for words, call in {
        "cannot find an exercise": lambda: warm.grade("nothing-of-the-kind", ""),
        "cannot read .*gone.py": lambda: warm.grade(folder, tmp_path / "gone.py"),
        "'hulp.py' is not one": lambda: warm.grade(folder, "", modules={"hulp.py": ""}),
        "at least 1 second": lambda: warm.grade(folder, "", time_limit=0),
        "unknown format 'pdf'": lambda: grader.render(result, "pdf"),
        "unknown language 'fr'": lambda: grader.render(result, "text", "fr"),
        "gone": lambda: grader.Grader(python=tmp_path / "gone"),
        "is closed": lambda: closed.grade(folder, ""),
    }.items():
        with pytest.raises(grader.UsageError, match=words):
            call()


def test_a_faulty_exercise_raises_without_quoting_a_hidden_case(warm, tmp_path):
    write(tmp_path, {"exercise.yaml": EXERCISE + "reference: r.py\n", "r.py": WRONG.replace("print(x)", "pass")})
    with pytest.raises(grader.ExerciseError, match=r"exercise\.yaml:\d+") as caught:
        warm.load_exercise(tmp_path)
    assert "424242" not in str(caught.value)


def test_the_three_calls_add_up_to_grade(warm, folder):
    source = "def dubbel(x):\n    return x + 3\n"
    verdict = warm.verdict(folder, source)
    before = repr(verdict)
    explained = warm.explanation(verdict)
    assert explained.result == warm.grade(folder, source, hints=False) != verdict.result
    assert warm.explanation(explained) is explained
    assert warm.hint(verdict).result == warm.hint(explained).result == warm.grade(folder, source)
    assert repr(verdict) == before and "424242" not in before + repr(explained)
    assert "424242" in repr(warm.hint(warm.verdict(folder, source, for_staff=True)).result)


def test_threads_share_a_grader_that_outlives_them(folder):
    sources = [f"def dubbel(x):\n    return {factor} * x  # '\\d' is 1\n" for factor in range(8)]
    with grader.Grader() as shared:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda source: shared.grade(folder, source, hints=False), sources))
        assert together == [shared.grade(folder, source, hints=False) for source in sources]
    assert [result.status == "passed" for result in together] == [factor == 2 for factor in range(8)]
