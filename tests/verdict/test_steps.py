"""Each thing that a step can be asked for, on observations that are written out here."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.model.case_run import CaseRun
from grader.model.observation import Change, Observation, Printed, Raised
from grader.model.suite import Case, Check, Comparison, Expected, ExpectedError, Part
from grader.model.trial import Step, Trial
from grader.model.values import NONE, dump, parse
from grader.runner.values import encode
from grader.verdict.compare import first_mismatch
from grader.verdict.compare.attributes import Undecidable
from grader.verdict.results import case_result
from grader.verdict.scoring import earned

TRIAL = Trial((Step("f()"),))


def judged(expected, seen, arguments=None, **options):
    case = Case("shown", TRIAL, (expected,))
    part = Part("f", "function", (case,), arguments=arguments, comparison=Comparison(**options))
    mismatch = first_mismatch(part, case, [seen])
    assert case_result(part, CaseRun(case, (seen,), mismatch)).status == ("failed" if mismatch else "passed")
    return mismatch


def printing(*values):
    pieces = [piece for value in values for piece in (Printed(str(value), encode(value)), Printed("\n"))]
    return {"output": "".join(piece.text for piece in pieces), "prints": tuple(pieces)}


ERROR = Observation(raised=Raised("ValueError", "nee", ("Exception",)))
STOPPED = Observation(raised=Raised("OSError", ""), stop="blocked")


@pytest.mark.parametrize(
    ("expected", "seen", "options", "channel"),
    [
        (Expected(), ERROR, {}, "value"),
        (Expected(raises=ExpectedError("OSError")), STOPPED, {}, "exception"),
        (Expected(raises=ExpectedError("ValueError", "ja")), ERROR, {}, "exception"),
        (Expected(raises=ExpectedError("ValueError", "ja")), ERROR, {"messages": "ignore"}, None),
        (Expected(errors="fout"), Observation(NONE, errors="fout\n"), {}, None),
        (Expected('["cut","size",1]'), Observation('["cut","size", 1]'), {}, "value"),
        (Expected('["object","K",null]'), Observation('["object","K","K(1)"]'), {}, None),
        (Expected(errors="fout"), Observation(NONE), {}, "errors"),
        (Expected(exit_code=0), Observation(NONE), {}, None),
        (Expected(exit_code=2), Observation(NONE, exit_code=2), {}, None),
        (Expected(exit_code=2), Observation(NONE, exit_code=1), {}, "exit-code"),
        (Expected(exit_code=2), Observation(stop="exit", exit_code=2), {}, None),
        (Expected(exit_code=2), Observation(stop="exit", exit_code=0), {}, "exit-code"),
        (Expected(files={"a": ""}), Observation(NONE, files={"a": None}), {}, "file"),
        (Expected(session="1\n2\n"), Observation(NONE, "1\n2\n"), {}, None),
        (Expected(**printing(1, 2)), Observation(NONE, **printing(1)), {}, "output"),
        (Expected(**printing(1)), ERROR, {}, "output"),
        (Expected(**printing(0.3)), Observation(NONE, **printing(0.1 + 0.2)), {"order": "any"}, None),
        (Expected(**printing([1, 2])), Observation(NONE, **printing([2, 1])), {"order": "any"}, None),
        (Expected(**printing(1), check=Check("c.py", "f")), Observation(NONE, **printing(2)), {}, None),
        (Expected(output="'a'\n", lines=('"a"', None)), Observation(NONE, **printing("a")), {}, "output"),
    ],
)
def test_a_step(expected, seen, options, channel):
    assert getattr(judged(expected, seen, **options), "channel", None) == channel


def holding(attributes, name="K"):
    held = [item for key, value in attributes.items() for item in (key, parse(encode(value)))]
    return dump(["object", name, None, ["attributes", *held]])


@pytest.mark.parametrize(
    ("expected", "actual", "same"),
    [
        ({"_m": 70, "@uur": 1, "@min": 10}, {"uur": 1, "min": 10}, True),
        ({"_m": 70, "@uur": 1, "@min": 10}, {"uur": 1, "rest": 11}, False),
        ({"_m": 70, "@uur": 1}, {"uur": 1, "rest": 10}, True),
        ({"x": 1, "volgende": None}, {"x": 1, "n": 5}, True),
        ({"naam": "a", "@uur": 1}, {"uur": 1}, False),
        ({"naam": "a", "_n": 1, "@uur": 1}, {"uur": 1}, False),
        ({"x": 1, "@dubbel": 2}, {"a": 1}, True),
        ({"x": 1}, {"a": 2, "@dubbel": 1}, False),
        ({"x": 1, "y": 2}, {"x": 1, "_x": 5, "y": 2}, True),
        ({"naam": "a", "x": 1, "y": 2}, {"plaats": (1, 2), "n": "a"}, True),
        ({"x": 1, "y": 1}, {"a": 1}, False),
        ({"x": 1, "rest": (2, 1)}, {"begin": (1, 2), "eind": 1}, True),
        ({"x": 1, "y": 2}, {"a": 1, "b": 2, "c": 3}, True),
        ({"x": 1, "volgende": None}, {"x": 1}, True),
        ({"x": 1, "y": 2, "_z": 3}, {"x": 1}, False),
        ({"x": 1, "_y": 2}, {"x": 1, "b": 3}, False),
        ({"items": {1, 2}}, {"items": [2, 1]}, True),
        ({"items": [1, 2]}, {"items": [2, 1]}, False),
        ({"items": [[1], [2]]}, {"items": [[1, 2], []]}, False),
        ({"_items": [1]}, {"data": [1, 2], "n": 2}, False),
        ({"_x": 1, "_y": 2}, {"a": 3, "b": [4, 5]}, False),
        ({"_x": 1}, {}, False),
    ],
)
def test_attributes(expected, actual, same):
    assert (judged(Expected(holding(expected)), Observation(holding(actual))) is None) == same


@pytest.mark.parametrize(("before", "after"), [({"x": 1}, {"x": 1, "y": 2}), ({"x": 1, "_y": 2}, {"x": 1})])
def test_an_attribute_more_or_less_is_a_change(before, after):
    seen = Observation(NONE, changes=(Change(0, holding(before), holding(after)),))
    assert judged(Expected(), seen, "unchanged").channel == "arguments"


@pytest.mark.parametrize(("result", "passes"), [(NONE, True), ("1", False)])
def test_any_order_is_about_the_arguments_only_where_there_is_no_result(result, passes):
    expected = Expected(result, changes=(Change(0, encode([1]), encode([1, 2])),))
    seen = Observation(result, changes=(Change(0, encode([1]), encode([2, 1])),))
    assert (judged(expected, seen, "compare", order="any") is None) == passes


def table(*rows, name="DataFrame"):
    return dump(["object", name, "...", ["table", *(["list", *row] for row in rows)]])


@pytest.mark.parametrize(
    ("actual", "options", "found"),
    [
        (table(["x", "y"], [1, 7, 8], [0, 5, 6]), {"order": "any"}, "same"),
        (table(["x", "y"], [1, 7, 8], [0, 5, 0]), {"order": "any"}, None),
        (table([0, 5, 6], ["x", "y"], [1, 7, 8]), {"order": "any"}, None),
        (table(["x", "y"], [0, 5, 6], [1, 7, 9]), {}, ".loc[1, 'y']"),
        (table(["x", "y"], [0, 5, 6], [1, 7, 9], name="Series"), {}, None),
        (table(["x", "y"], [0, 5, 6], [1, 7]), {}, None),
        (table(), {}, None),
    ],
)
def test_tables(actual, options, found):
    mismatch = judged(Expected(table(["x", "y"], [0, 5, 6], [1, 7, 8])), Observation(actual), **options)
    assert (mismatch.cell if mismatch else "same") == found


TAGS = st.sampled_from(["attributes", "shared", "iterator", "items", "bag", "table", "written", "base"])
FORGED = st.recursive(
    st.sampled_from([None, 1, "x", "_x", "@x", "\ud800", ["list"], ["mark", "size"], ["cut", "size", 1]]),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: ["list", *items])
        | st.builds(
            lambda name, tag, items: ["object", name, None, [tag, *items]],
            st.sampled_from(["K", "DataFrame", "set", "int"]),
            TAGS,
            st.lists(inner, max_size=4),
        )
    ),
    max_leaves=8,
)
RIGHT = [holding({"x": 7, "_y": [8]}), table(["x"], [0, 7]), encode((7,)), encode({7}), encode(7.5)]
RIGHT += [dump(["object", "K", "K(7)", content]) for content in (["written"], ["iterator", 7])]


@given(st.sampled_from(RIGHT), FORGED, st.sampled_from(["same", "any"]))
def test_a_forged_object_is_only_a_wrong_one(expected, tree, order):
    with contextlib.suppress(Undecidable):
        assert judged(Expected(expected), Observation(dump(tree)), order=order)


@pytest.mark.parametrize(("worth", "points"), [((2, 0, 1), 2), ((0, 0, 0), 0)])
def test_a_case_may_be_worth_nothing(worth, points):
    cases = tuple(Case("shown", TRIAL, (Expected(),), points=each) for each in worth)
    attempts = [CaseRun(cases[0], (Observation(NONE),)), CaseRun(cases[1]), CaseRun(cases[2])]
    assert earned(Part("f", "function", cases, sum(worth)), attempts) == points


@pytest.mark.parametrize(("code", "right", "wrong"), [(0, [0, 1], []), (2, [2], [0, 1])])
def test_an_exit_code_counts_where_the_reference_uses_one(suite_of, misjudged, code, right, wrong):
    program = "if input() == 'a':\n  print('Te weinig')\n  {}\nprint('Goed')".format
    suite = suite_of("program:\n  cases: [{stdin: a}, {stdin: b}]", program(f"exit({code})"))
    right, wrong = ([program(f"exit({each})") for each in codes] for codes in (right, wrong))
    assert not misjudged(suite, right, [*wrong, program("1 / 0")])
