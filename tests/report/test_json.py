import json

import jsonschema
import pytest
from harness import check
from hypothesis import given
from invented import SECRET, hostile, hostile_results, not_graded, part, result, saying

from grader.model.result import for_student
from grader.report.formats import FORMATS
from grader.report.json import read, schema, staff_line
from grader.report.render import render

VALIDATOR = jsonschema.Draft202012Validator(schema())


def test_real_output_fits_the_schema_and_renders_again(tmp_path):
    VALIDATOR.check_schema(schema())
    data = check(tmp_path, "def volgende(reeks):\n    return reeks[9]\ninput()\n", "ducci", "--no-hints")
    VALIDATOR.validate(data)
    assert json.loads(render(read(json.dumps(data)), "json")) == data
    del data["findings"][0]["message"]
    assert not VALIDATOR.is_valid(data)


def test_the_fixed_fields_are_there_when_empty():
    data = json.loads(render(not_graded(part()), "json"))
    VALIDATOR.validate(data)
    assert (data["score"], data["findings"][0]["line"], data["parts"][0]["findings"]) == (None, None, [])
    hidden = {"kind": "hidden", "status": "failed", "call": None, "expected": None, "actual": None}
    assert data["parts"][0]["cases"][-1] == hidden


def test_staff_keep_what_students_do_not_get():
    graded = result(part(findings=(saying("x", 1, repaired="pass"),)))
    line = staff_line(graded, "nl", student="r1", name="Zoë", submission="r1/som.py")
    data = json.loads(line)
    VALIDATOR.validate(data)
    assert SECRET in line and (data["student"], data["submission"]) == ("r1", "r1/som.py")
    assert read(line).parts == graded.parts
    assert read(render(graded, "json")) == for_student(graded)
    assert all(render(read(staff_line(graded, "nl")), form) == render(graded, form) for form in FORMATS)


@given(hostile_results())
def test_a_staff_line_is_one_line_that_can_be_read_back(graded):
    line = staff_line(graded, "en")
    assert line.isascii() and line.isprintable()
    assert read(line).score == graded.score


@given(hostile)
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError):
        read(text)
