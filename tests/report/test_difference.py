import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import hostile

from grader.model.result import CaseResult
from grader.report import difference
from grader.report.example import example


def drawn(lines):
    return ["".join(f"«{text}»" if marked else text for text, marked in line.pieces) for line in lines]


@pytest.mark.parametrize(
    ("expected", "actual", "left", "right"),
    [
        ("(0,)", "[0]", "«(»0«,)»", "«[»0«]»"),
        ("[1, 20, 3]", "[1, 21, 3]", "[1, «20», 3]", "[1, «21», 3]"),
        ("[1, 2, 3]", "[1, 2]", "[1, 2«, 3»]", "[1, 2]"),
        ("2", "2.0", "«2»", "«2.0»"),
        ("{'a': 1, 'b': 2}", "{'b': 2, 'a': 0}", "{«'a': 1», 'b': 2}", "{'b': 2, «'a': 0»}"),
        ("'a'", "'a '", "'a'", "'a«·»'"),
        ("'\xe9'", "'e\u0301'", "'«\\xe9»'", "'«e\\u0301»'"),
        ("'kat'", "'k\u0430t'", "'«kat»'", "'«k\\u0430t»'"),
    ],
)
def test_values(expected, actual, left, right):
    assert list(map(drawn, difference.values(expected, actual, 60))) == [[left], [right]]


@pytest.mark.parametrize(
    ("expected", "actual", "left", "right"),
    [
        ("a b\n", "a\tb\n", ["a«·»b"], ["a«→»b"]),
        ("a b\n", "a\xa0b\n", ["a«·»b"], ["a«\\xa0»b"]),
        ("a\n", "a \n", ["a"], ["a«·»"]),
        ("a\n", "a", ["a«↵»"], ["a"]),
        ("a\nb\n", "a\n\nb\n", ["a", "b"], ["a", "«↵»", "b"]),
        ("a\nb\n", "a \nc\n", ["a", "«b»"], ["a", "«c»"]),
        ("Som: 3.33\n", "Som:  3.333\n", ["Som: 3.33"], ["Som: «·»3.333"]),
        ("0.00\nja\n", "0.0\nnee\n", ["0.00", "«ja»"], ["0.0", "«nee»"]),
        ("0.00\n", "0.0\n", ["«0.00»"], ["«0.0»"]),
        ("a\n", "", ["«a»"], []),
    ],
)
def test_an_invisible_difference_is_made_visible(expected, actual, left, right):
    assert list(map(drawn, difference.texts(expected, actual, 60))) == [left, right]


def test_long_values_are_shortened_around_the_difference():
    numbers = list(range(1000))
    (left,), (right,) = map(drawn, difference.values(str(numbers), str(numbers).replace("500", "-1"), 40))
    assert left.startswith("…") and left.endswith("…") and "499, «500», 501" in left
    assert left.index("«") == right.index("«")


def test_long_texts_keep_their_line_numbers():
    text = "".join(f"{number}\n" for number in range(1, 1000))
    _, lines = difference.texts(text, text.replace("\n500\n", "\nx\n"), 40)
    assert [(line.number, line.text) for line in lines if line.differs] == [(500, "x")]
    assert lines[0] == lines[-1] == difference.GAP and len(lines) < 16


rows = st.lists(st.sampled_from(["a", "b", "a ", "", "a b" * 30]), max_size=30).map("\n".join)


@given(hostile | rows, hostile | rows)
def test_any_difference_shows_within_bounds(expected, actual):
    left, right = difference.texts(expected, actual, 40)
    assert any(piece.marked for line in left + right for piece in line.pieces) == (expected != actual)
    assert all(line.text.isprintable() and len(line.text) <= 40 for line in left + right)
    assert max(len(left), len(right)) <= difference.MAX_LINES + 2


@pytest.mark.parametrize(
    ("item", "shown"),
    [(None, "[100, 101, 102, …, 197, 198, 199]"), (51, "[100, 101, …, 148, 149, 150, 151, …]")],
)
def test_a_long_list_that_is_compared_with_nothing_keeps_the_place_that_matters(item, shown):
    (line,) = difference.abridged(str(list(range(100, 200))), 36, item)
    assert line.text == shown


def test_two_checked_lists_that_differ_only_in_the_middle_do_not_look_the_same():
    right = list(range(100, 200))
    case = CaseResult("shown", "failed", "f()", str(right), str([*right[:50], 7, *right[51:]]), checked=True)
    _, expected, actual = example(case, "function", "nl", 60).blocks
    assert "150" in expected.lines[0].text and "149, 7, 151" in actual.lines[0].text


def test_a_missing_record_is_marked_as_a_whole():
    expected, actual = difference.values("[('M', 44), ('F', 11), ('M', 9)]", "[('M', 44), ('M', 9)]", 80)
    assert drawn(expected + actual) == ["[('M', 44), «('F', 11)», ('M', 9)]", "[('M', 44), ('M', 9)]"]
