import collections
import decimal
import enum
import json

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.exercise.literals import literal
from grader.model.observation import Observation
from grader.model.suite import Comparison, Expected
from grader.model.values import parse, show
from grader.runner.values import encode
from grader.sandbox.guests.checking import plain
from grader.verdict.compare.steps import content_mismatch
from grader.verdict.compare.texts import same_text

KEYS = st.none() | st.booleans() | st.integers() | st.text(max_size=4) | st.binary(max_size=3)
VALUES = st.recursive(
    KEYS | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.lists(inner, max_size=3).map(tuple)
        | st.sets(KEYS, max_size=3)
        | st.frozensets(KEYS, max_size=3)
        | st.dictionaries(KEYS, inner, max_size=3)
    ),
    max_leaves=8,
)


def mismatch(expected, actual, **options):
    return content_mismatch(0, Expected(encode(expected)), Observation(encode(actual)), Comparison(**options))


class Written:
    def __init__(self, text):
        self.text = text

    def __repr__(self):
        return f"Punt({self.text})"


class Liar(list):
    def __eq__(self, other):
        return True

    def __iter__(self):
        return iter([1])


Point = collections.namedtuple("Point", "x y")
Level = enum.IntEnum("Level", "LOW")
CYCLE = []
CYCLE.append(CYCLE)


@pytest.mark.parametrize(
    ("expected", "actual", "options"),
    [
        (0.3, 0.1 + 0.2, {}),
        (0.0, 1e-17, {}),
        (float("nan"), float("nan"), {}),
        ({"a": 1, "b": {2: 0.3}}, {"b": {2: 0.1 + 0.2}, "a": 1}, {}),
        ({0.3, 5.0}, {5.0, 0.1 + 0.2}, {}),
        ({n: n / 10 for n in range(500)}, {n: n * 0.1 for n in reversed(range(500))}, {}),
        ((1, 2), Point(1, 2), {}),
        ({"a": 2}, collections.Counter("aa"), {}),
        (1, Level.LOW, {}),
        ([1, 2.5, True, "a"], [numpy.int64(1), numpy.float32(2.5), numpy.True_, numpy.str_("a")], {}),
        (decimal.Decimal("1.5"), decimal.Decimal("1.50"), {}),
        (Written(0.1 + 0.2), Written(0.3), {}),
        (Written(3.14), Written(3.1416), {"decimals": 2}),
        (0.4, 0.3, {"tolerance": 0.1}),
        (3.14, 3.14159, {"decimals": 2}),
        ([1, 2, 2], [2, 1, 2], {"order": "any"}),
        ([[1], [2]], ((1,), (2,)), {"types": "sequences"}),
        ([2.0], [2], {"types": "loose"}),
        ([float("nan"), float("inf"), 0.3], [float("nan"), float("inf"), 0.1 + 0.2], {}),
        (0.126, 0.134, {"decimals": 2}),
        (complex(0.3, 1), complex(0.1 + 0.2, 1), {}),
        (numpy.array([1, 2]), numpy.array([2, 1]), {"order": "any"}),
        (collections.deque([1, 2]), collections.deque([2, 1]), {"order": "any"}),
        (Written((1.5, 0.3)), Written((1.5, 0.1 + 0.2)), {}),
        ([1.0, 1.1], [1.1, 1.2], {"order": "any", "tolerance": 0.1}),
        (1e-19, 1.0000001e-19, {"to_scale": True}),
    ],
)
def test_the_same(expected, actual, options):
    assert mismatch(expected, actual, **options) is None


@pytest.mark.parametrize(
    ("expected", "actual", "options"),
    [
        (2**64 - 1, 2**64, {}),
        (2**64 - 1, 2**64, {"tolerance": 2}),
        (1.0, 1.00001, {}),
        (1.0, 10**400, {"types": "loose"}),
        (float("inf"), 1e308, {"tolerance": 1}),
        (3.14, 3.15, {"decimals": 2}),
        (Written("2.50"), Written("2.5"), {}),
        (Written(1 / 3), Written(0.33), {}),
        ([1], Liar([2]), {}),
        ([[]], CYCLE, {}),
        (6, type("int", (), {"__repr__": lambda _: "6"})(), {}),
        ([1, 2], [2, 1], {}),
        ([1, 1, 2], [1, 2, 2], {"order": "any"}),
        ([[1, 2]], [[2, 1]], {"order": "any"}),
        ({1: 2}, {2: 1}, {}),
        (1, True, {"types": "loose"}),
        (float("nan"), 1.0, {}),
        (1.0, float("nan"), {}),
        (complex(1, 1), complex(1, 2), {}),
        ([[1, 2]], [[2, 1]], {}),
        (Written((1.5, 0.3)), Written((1.5, 0.4)), {}),
        (decimal.Decimal("0.30000000000000001"), decimal.Decimal("0.30000000000000002"), {}),
        (1e-19, 1.00001e-19, {"to_scale": True}),
        (numpy.arange(100), numpy.arange(101), {}),
        (numpy.arange(100), numpy.arange(100).reshape(100, 1), {}),
    ],
)
def test_not_the_same(expected, actual, options):
    assert mismatch(expected, actual, **options) is not None


@pytest.mark.parametrize(
    ("expected", "actual", "types", "path", "only"),
    [
        ((1,), [1], ("tuple", "list"), (), True),
        (1, 1.0, ("int", "float"), (), True),
        (1, True, ("int", "bool"), (), True),
        (12, "12", ("int", "str"), (), True),
        (((1,), (2,)), ((1,), [2]), ("tuple", "list"), (1,), True),
        ({1, 2}, [2, 1], ("set", "list"), (), True),
        ((1,), [2], ("tuple", "list"), (), False),
        ([1, "a", None], ["a", 1, None], None, (), False),
        ([1, "a"], ["1", 1], None, (), False),
        ([1, "2"], ["1", 2], ("int", "str"), (0,), True),
        ([1, "a"], ["a"], None, (), False),
        ([1, "a"], ["1", "a"], ("int", "str"), (0,), True),
        ({"a": 1}, {"a": "1"}, ("int", "str"), (0, 1), True),
        ([1, 2], numpy.array([1, 2]), ("list", "array"), (), True),
    ],
)
def test_where_types_differ(expected, actual, types, path, only):
    found = mismatch(expected, actual)
    assert (found.types, found.path, found.only_types) == (types, path, only)


EDGES = [sign * (2**63 + step) for sign in (1, -1) for step in (-1, 0, 1)]


@given(st.lists(st.integers() | st.sampled_from([*EDGES, True]), max_size=40), st.sampled_from([list, tuple]))
def test_a_row_of_numbers_is_written_like_any_other_container(numbers, kind):
    subclass = type("Row", (kind,), {})
    assert encode([kind(numbers)]) == encode([subclass(numbers)])


@given(st.lists(st.lists(st.integers() | st.sampled_from([*EDGES, True]), max_size=3), max_size=3), st.data())
def test_a_table_of_numbers_is_too(rows, data):
    kinds = [data.draw(st.sampled_from([list, tuple])) for _ in rows]
    plain_rows = tuple(kind(row) for kind, row in zip(kinds, rows, strict=True))
    assert encode(plain_rows) == encode(tuple(type("Row", (type(row),), {})(row) for row in plain_rows))


def test_rows_of_numbers_count_towards_the_size_limit():
    assert encode([[1] * 10] * 150_000) == '["cut","size"]'


@given(VALUES)
def test_a_value_survives_each_way_across(value):
    encoded = encode(value)
    assert literal(show(encoded, 10**6)) == encoded
    assert encode(plain(parse(encoded))) == encoded


@given(VALUES, VALUES)
def test_what_passes_is_equal_in_python(one, other):
    assert mismatch(one, other, tolerance=0) is not None or one == other


def test_huge_numbers_are_exact():
    assert literal("1" + "0" * 5000) == encode(10**5000)
    assert show(encode(10**5000), 10).startswith("0x")


CONTENTS = ["attributes", "shared", "iterator", "table", "base", "written", "mark"]
TAGS = st.sampled_from(
    ["list", "tuple", "set", "dict", "int", "float", "object", "array", "cut", "bytes", "complex", *CONTENTS]
)
FORGED = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(["1", "nan", "ff", "list", "\ud800"]),
    lambda inner: st.tuples(TAGS, st.lists(inner, max_size=3)).map(lambda pair: [pair[0], *pair[1]]),
)


@given(VALUES, FORGED, st.sampled_from(["same", "any"]))
def test_a_forged_value_is_only_a_wrong_one(expected, tree, order):
    forged = json.dumps(tree)
    found = content_mismatch(0, Expected(encode(expected)), Observation(forged), Comparison(order=order))
    assert show(forged).encode()
    assert found or type(plain(parse(forged))) is type(expected)


@pytest.mark.parametrize(
    ("expected", "actual", "options", "same"),
    [
        ("a\nb", "a  \r\nb\n\n", {}, True),
        ("é", "e\u0301", {}, True),
        ("a", " a", {}, False),
        ("a\nb", "a\n\nb", {}, False),
        ("2.50", "2.5", {}, False),
        ("2.50 a\n10.00 b\n10.00 a", "9.999 b\n2.5 a\n10.001 a", {"order": "any", "decimals": 2}, True),
        ("1.00 5\n1.00 7", "1.001 5\n0.999 7", {"order": "any", "decimals": 2}, True),
        ("1.00 5\n1.00 7", "1.001 5\n0.999 5", {"order": "any", "decimals": 2}, False),
        ("a", "a\n", {"whitespace": "exact"}, True),
        ("1.0\n2.0", "1.0", {"decimals": 2}, False),
        ("1.0\n2.0", "1.0\n3.0", {"decimals": 2}, False),
        ("3", "3.001", {"decimals": 2}, True),
        ("1 0.50\n10 0.09", "10  0.091\n 1  0.5", {"order": "any", "whitespace": "ignore", "decimals": 2}, True),
        ("a 0.50 2", "a0.5\n2", {"whitespace": "ignore", "decimals": 2}, True),
        ("1.00 5\n1.00 7", "1.001 5\n0.999 7", {"order": "any", "whitespace": "ignore", "decimals": 2}, True),
        ("1 2\n3", "3\n12", {"order": "any", "whitespace": "ignore"}, True),
        ("a", "a \n", {"whitespace": "exact"}, False),
        ("a b\nc", " a \t b\n\nc", {"whitespace": "collapse"}, True),
        (" a\n\nb", "\n a\n\nb\n\n", {"whitespace": "inner"}, True),
        ("a", " a", {"whitespace": "inner"}, False),
        ("a b", "ab", {"whitespace": "collapse"}, False),
        ("a b\nc", "abc", {"whitespace": "ignore"}, True),
        ("Ja", "jA", {"capitals": "ignore"}, True),
        ("a\nb", "b\na", {"order": "any"}, True),
        ("prijs: 2.50 of 3", "prijs: 2.4999 of 3.0", {"decimals": 2}, True),
        ("prijs: 2.50", "prijs: 2.51", {"decimals": 2}, False),
        ("prijs: 2.50", "kost: 2.50", {"decimals": 2}, False),
        ("100000000000000000001", "100000000000000000002", {"decimals": 2}, False),
    ],
)
def test_text(expected, actual, options, same):
    assert same_text(expected, actual, Comparison(**options)) is same


def test_a_checker_does_not_see_fewer_members_than_there_were():
    look_alike = type("Vis", (), {"__repr__": lambda _: "Vis()"})
    assert plain(parse(encode({look_alike(), look_alike()}))) != plain(parse(encode({look_alike()})))
