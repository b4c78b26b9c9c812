from hypothesis import given
from hypothesis import strategies as st

from grader.code.patch import Patch
from grader.repair.edits.catalogue import proposals
from grader.repair.edits.edit import Edit
from grader.repair.hints.version import Version

TEXT = """\
def f(a, b):
    som = 0  # één

    for x in a:
        if x > b:
            som += x
            return som
        else:
            a.sort()
    print(som)
"""


@given(st.lists(st.integers(0, 10_000), min_size=1, max_size=3))
def test_slots_give_the_text_that_patches_give(choices):
    version = Version.of(TEXT)
    for choice in choices:
        if edits := proposals(version.text):
            edit, before = edits[choice % len(edits)], version
            version = version.edited([edit])
            assert version.text == edit.source
            assert 1 <= version.changes[-1].line <= 10
            assert version.without(version.changes[-1]).text == before.text


def test_a_change_keeps_the_students_line_number_and_outlives_an_earlier_one():
    start = Version.of("a = 1\nb = 2\n")
    first = start.edited([Edit(start.text, (Patch(0, 0, "x = 0\ny = 0\n"),), 1, "missing-step", 0.5)])
    at = first.text.index("2")
    second = first.edited([Edit(first.text, (Patch(at, at + 1, "3"),), 4, "constant", 0.5)])
    assert [change.line for change in second.changes] == [1, 2]
    assert second.without(second.changes[0]).text == "a = 1\nb = 3\n"
