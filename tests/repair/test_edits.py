import ast
import textwrap
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.code.patch import overlap, patched
from grader.repair.edits import edits
from grader.repair.edits.catalogue import MAX_EDITS, proposals
from grader.repair.edits.edit import Kind

# The kind, the body of `f(a, b)` with the mistake, the same without it, and the line of the body that is meant.
MISTAKES = [
    ("direction", "a.remove(b)", "a.pop(len(a) - 1 - a[::-1].index(b))", 1),
    ("in-place", "b = a.reverse()", "b = a[::-1]", 1),
    ("in-place", "return list.reverse(a)", "list.reverse(a)\nreturn a", 1),
    ("branch-order", "if a > 1:\n    b = 1\nelif a > 5:\n    b = 2", "if a > 5:\n    b = 2\nelif a > 1:\n    b = 1", 1),
    ("unknown-name", "return tupel(a)", "return tuple(a)", 1),
    ("arguments", "return max(a, lambda x: -x)", "return max(a, key=lambda x: -x)", 1),
    ("rest", "c = max(a)\nreturn [c] + f(a[1:], b)", "c = max(a)\na.remove(c)\nreturn [c] + f(a, b)", 2),
    (
        "whole-item",
        "c = a[0][1]\nfor x in a:\n    if x[1] > c:\n        c = x[1]",
        "c = a[0]\nfor x in a:\n    if x[1] > c[1]:\n        c = x",
        4,
    ),
    (
        "missing-case",
        "for x in a:\n    if x > b:\n        break\nreturn x",
        "for x in a:\n    if x > b:\n        break\nelse:\n    return None\nreturn x",
        4,
    ),
    (
        "bound",
        "for i in range(b):\n    for j in range(b):\n        a += j",
        "for i in range(b):\n    for j in range(i + 1, b):\n        a += j",
        2,
    ),
    ("constant", "return a * '*'", "return a * b", 1),
    ("missing-case", "for x in a:\n    print(x)", "for x in a:\n    if x[0] == b:\n        print(x)", 2),
    ("unknown-name", "return count(a, b)", "return a.count(b)", 1),
    ("bound", "n = len(a)\nwhile b < n:\n    a.pop()", "n = len(a)\nwhile b < len(a):\n    a.pop()", 2),
    ("bound", "for i in range(b):\n    a.pop()", "for i in range(min(b, len(a))):\n    a.pop()", 1),
    ("text", "return '{a}'", "return f'{a}'", 1),
    ("assignment", "a[b] = 1", "a[b] = a.get(b, 0) + 1", 1),
    ("missing-start", "return a.get(b) + 1", "return a.get(b, 0) + 1", 1),
    ("missing-update", "b = input()\nwhile b:\n    a += 1", "b = input()\nwhile b:\n    a += 1\n    b = input()", 2),
    (
        "missing-step",
        "while a and b:\n    r.append(a.pop() + b.pop())",
        "while a and b:\n    r.append(a.pop() + b.pop())\nr += a + b",
        2,
    ),
    ("direction", "for i in range(1, b):\n    del a[i]", "for i in reversed(range(1, len(a))):\n    del a[i]", 1),
    ("placement", "if a[b]:\n    del a[b]\nb += 1", "if a[b]:\n    del a[b]\nelse:\n    b += 1", 3),
    ("runs-on", "if a:\n    b = 0\nb += 1\nreturn b", "if a:\n    return 0\nb += 1\nreturn b", 2),
    ("separator", "print(a, b)", 'print(a, b, sep="")', 1),
    ("separator", "for x in a:\n    print(x)", 'for x in a:\n    print(x, end="")', 2),
    ("unknown-name", "remove.a(b)", "a.remove(b)", 1),
    ("missing-case", "b = a.pop()", "if a:\n    b = a.pop()", 1),
    ("missing-case", "for x in a:\n    b.append(x)", "for x in a:\n    if x not in b:\n        b.append(x)", 2),
    ("missing-update", "while a:\n    b.append(a[0])", "while a:\n    b.append(a[0])\n    a.remove(a[0])", 1),
    ("empty-input", "if b < a[0]:\n    return 0", "if len(a) == 0 or b < a[0]:\n    return 0", 1),
    ("result", "if b:\n    b = a[0] * 3\nreturn b", "if b:\n    b = len(a)\nreturn b", 2),
    (
        "name",
        "for x in a:\n    if x > b:\n        b = x\na.remove(x)",
        "x_picked = a[0]\nfor x in a:\n    if x > b:\n        b = x\n        x_picked = x\na.remove(x_picked)",
        4,
    ),
    ("expression", "a += a\nreturn b[a]", "a += 1\nreturn b[a]", 1),
    ("adding", "r = []\nr += a\nreturn r", "r = []\nr += [a]\nreturn r", 2),
    ("adding", "a.extend(b)", "a.append(b)", 1),
    ("arguments", "return f(a[1:])", "return f(a[1:], b)", 1),
    ("arguments", "if f:\n    a += 1", "if f(b, a):\n    a += 1", 1),
    ("assignment", "c = 0\nfor x in a:\n    c = x > b", "c = 0\nfor x in a:\n    c = c or (x > b)", 3),
    ("bound", "return enumerate(a)", "return enumerate(a, 1)", 1),
    ("function", "return open(a, 'a')", 'return open(a, "w")', 1),
    ("jump", "for x in a:\n    return x > b", "for x in a:\n    if (x > b):\n        return True", 2),
    ("missing-start", "for x in a:\n    c = x\nreturn c", "c = 0\nfor x in a:\n    c = x\nreturn c", 3),
    ("name", "max = max(a)\nreturn max", "max_ = max(a)\nreturn max_", 1),
    ("order", "a[0] = b", "b = a[0]", 1),
    ("assignment", "a == b\nreturn a", "a = b\nreturn a", 1),
    ("assignment", "a =+ 1\nreturn a", "a += 1\nreturn a", 1),
    ("base-case", "return a * f(a - 1, b)", "if a == 0:\n    return 1\nreturn a * f(a - 1, b)", 1),
    ("bound", "return sum(range(a))", "return sum(range(a + 1))", 1),
    ("bound", "return a[:b - 1]", "return a[:b]", 1),
    ("branch", "if a > b:\n    a -= b\nreturn a", "while a > b:\n    a -= b\nreturn a", 1),
    ("brackets", "return a.lower", "return a.lower()", 1),
    ("brackets", "return a.count[b]", "return a.count(b)", 1),
    ("comparison", "return (a)<(b)  # é", "return (a)<=(b)  # é", 1),
    ("comparison", "return 'é'==a", "return 'é' in a", 1),
    ("comparison", "return (a  # < b\n    < b)", "return (a  # < b\n    > b)", 2),
    ("condition", "return a and b", "return a or b", 1),
    ("condition", "return a == 1 or 2", "return a == 1 or a == 2", 1),
    ("constant", "return a % 3", "return a % 4", 1),
    ("conversion", "return [a, b]", "return tuple([a, b])", 1),
    ("conversion", "return input() * 2", "return int(input()) * 2", 1),
    ("copy", "c = a\nc.pop()\nreturn c", "c = list(a)\nc.pop()\nreturn c", 1),
    ("direction", "return sorted(a)", "return sorted(a, reverse=True)", 1),
    ("empty-input", '"""Doc."""\nreturn a[0]', '"""Doc."""\nif len(a) == 0:\n    return None\nreturn a[0]', 2),
    ("empty-test", "return a == []", "return len(a) == 0", 1),
    ("function", "return min(a)", "return max(a)", 1),
    ("in-place", "a = a.sort()\nreturn a", "a.sort()\nreturn a", 1),
    ("in-place", "return a.sort()", "a.sort()\nreturn a", 1),
    ("indentation", "for x in a:\n    b += x\n    return b", "for x in a:\n    b += x\nreturn b", 3),
    ("indentation", "while a:\n    b += a\na -= 1", "while a:\n    b += a\n    a -= 1", 3),
    (
        "indentation",
        "for x in a:\n    if x:\n        return 1\n    else:\n        return 0",
        "for x in a:\n    if x:\n        return 1\nreturn 0",
        5,
    ),
    ("index", "return a > b", "return a[1] > b[1]", 1),
    ("initial-value", "r = ()\nreturn r", "r = []\nreturn r", 1),
    ("jump", "for x in a:\n    break", "for x in a:\n    continue", 2),
    ("key", "return max(a)", "return max(a, key=len)", 1),
    ("loop", "for i in a:\n    print(a[i])", "for i in range(len(a)):\n    print(a[i])", 1),
    ("missing-return", "c = a + b", "c = a + b\nreturn c", 1),
    ("missing-start", "c += a\nreturn c", "c = 0\nc += a\nreturn c", 1),
    ("missing-update", "while a < b:\n    print(a)", "while a < b:\n    print(a)\n    a += 1", 1),
    ("missing-update", "while a:\n    b = max(a)", "while a:\n    b = max(a)\n    a.remove(b)", 1),
    ("name", "return a * a", "return a * b", 1),
    ("off-by-one", "return 2 * len(a)", "return 2 * (len(a) - 1)", 1),
    ("operator", "print(f'{a / b:.2f}')", "print(f'{a // b:.2f}')", 1),
    ("order", "return a[b][0]", "return a[0][b]", 1),
    ("placement", "for x in a:\n    c = 0\n    c += x", "c = 0\nfor x in a:\n    c += x", 2),
    ("precedence", "return a + b / 2", "return (a + b) / 2", 1),
    ("print-or-return", "print(a + b)", "return a + b", 1),
    ("result", "a.pop()\nreturn", "a.pop()\nreturn a", 2),
    ("superfluous", "a.pop()\nreturn a", "return a", 1),
    ("text", 'return "ja "', 'return "ja"', 1),
    ("unknown-name", "totaal = a\nreturn total", "totaal = a\nreturn totaal", 2),
    ("unused-result", "a.upper()\nreturn a", "a = a.upper()\nreturn a", 1),
]


def function(body):
    return f"def f(a, b):\n{textwrap.indent(body, '    ')}\n"


@pytest.mark.parametrize(("kind", "wrong", "right", "line"), MISTAKES)
def test_a_mistake_is_mended_with_the_layout_kept(kind, wrong, right, line):
    found = [(edit.kind, edit.line) for edit in edits(function(wrong)) if edit.source == function(right)]
    assert found == [(kind, line + 1)]


# These need right programs, a run, or another header than `f(a, b)`. See test_borrowing.py and test_aimed.py.
OTHERS = {"missing-loop", "missing-helper", "shared-default", "parameters", "raise", "rounding"}


def test_every_kind_has_an_example():
    assert {kind for kind, *_ in MISTAKES} == set(get_args(Kind)) - OTHERS


def test_only_the_named_functions_are_edited():
    source = "GRENS = 3\ndef f(a):\n    return a + 1\nclass K:\n    def m(self):\n        return 2\n"
    assert {edit.line for edit in edits(source, ["f"])} == {3}
    assert {edit.line for edit in edits(source, ["K"])} == {6}
    assert {edit.line for edit in edits(source, [""])} == {1}
    assert {edit.line for edit in edits(source)} == {1, 3, 6}


def test_the_same_edit_is_made_in_two_places():
    source = function("if a < 0:\n    return 0\nreturn b < 0")
    (edit,) = [edit for edit in edits(source) if edit.source == source.replace("<", "<=")]
    assert (edit.line, edit.other_lines) == (2, (4,))


def test_two_edits_combine():
    source = function("for x in a:\n    b += 1\n    return a")
    moved = next(edit for edit in edits(source) if edit.kind == "indentation" and edit.line == 4)
    renamed = next(edit for edit in edits(source) if edit.source == source.replace("return a", "return b"))
    assert not overlap(moved.patches + renamed.patches)
    assert patched(source, moved.patches + renamed.patches) == function("for x in a:\n    b += 1\nreturn b")


def test_a_name_from_the_setup_is_not_unknown():
    source = function("return GRENS")
    assert "unknown-name" in {edit.kind for edit in proposals(source)}
    assert "unknown-name" not in {edit.kind for edit in proposals(source, setup="GRENS = 1")}


def test_tabs_stay_tabs():
    sources = [edit.source for edit in edits("def f(a):\n\treturn a[0]")]
    assert "def f(a):\n\tif len(a) == 0:\n\t\treturn 0\n\treturn a[0]" in sources


@pytest.mark.parametrize("source", ["", "def f(:", "\0", "x = " + "(" * 500, "def f():\n    'doc'"])
def test_what_cannot_be_read_has_no_edits_that_break(source):
    assert all(ast.parse(edit.source) for edit in edits(source))


def test_a_long_file_gives_a_bounded_number():
    source = "".join(f"def f{n}(a, b):\n    return a[0] + b * {n} < len(a)\n" for n in range(200))
    assert MAX_EDITS / 2 < len(proposals(source)) < 1.5 * MAX_EDITS


def filled(templates, *holes):
    return st.builds(lambda template, *parts: template.format(*parts), st.sampled_from(templates), *holes)


EXPRESSIONS = st.recursive(
    st.sampled_from(
        ["a", "b", "c", "0", "-1", "2.5", "1e999", "'é😀'", '"it\'s"', "[]", "()", "None", "True", "self.x"]
    ),
    lambda inner: filled(
        [
            *("({} + {})", "({})-({})", "({} <\n {})", "({} not in {})", "({} and {})", "(not {})", "({} @ {})"),
            *("a[{}]", "a[{}:{}]", "a[{}, ::{}]", "len({})", "range({}, {})", "b.append({})", "a.sort(key={})"),
            *("f(*{}, **{})", "[{} for c in {}]", "(lambda c: {})", "({} if a else {})", "({},)", "{{{}: {}}}"),
            *("f'{{a + 1}} {{b!r:>{{c}}}}'", "(yield {})", "sum({} for c in a)", "print({}, {})", "sorted({},)"),
        ],
        inner,
        inner,
    ),
    max_leaves=4,
)
STATEMENTS = st.recursive(
    filled(
        ["c = {}", "a += {}", "return {}", "return", "{}", "a, b = {}, {}", "c = {}; b = {}", "pass", "del a[{}]"],
        EXPRESSIONS,
        EXPRESSIONS,
    ),
    lambda inner: st.builds(
        lambda template, test, one, two: template.format(test, *(textwrap.indent(s, "    ") for s in (one, two))),
        st.sampled_from(
            [
                *("if {}:\n{}\n{}", "if {}:\n{}\nelse:\n{}", "if a:\n{1}\nelif {0}:  # x\n{2}", "if {}: return a"),
                *("for c in {}:\n{}\n    break\n{}", "while {}:\n{}\nelse:\n{}", "with {} as c:\n{}\n{}"),
                *("try:\n{1}\nexcept:\n{2}", "@f\ndef g(c, /, *d):\n{1}\n{2}", "class K:\n  def m(self):\n{1}"),
                "match {}:\n  case [c, 1]:\n{}\n  case _:\n{}",
            ]
        ),
        EXPRESSIONS,
        inner,
        inner,
    ),
    max_leaves=3,
)


@given(st.lists(STATEMENTS, min_size=1, max_size=2))
def test_any_program_gives_different_edits_in_order(statements):
    source = function("\n".join(statements))
    found = proposals(source)
    sources = [edit.source for edit in found]
    assert len({source, *sources}) == len(found) + 1
    assert [edit.likelihood for edit in found] == sorted((edit.likelihood for edit in found), reverse=True)
    assert all(0 < edit.likelihood <= 1 and 0 < edit.line <= source.count("\n") for edit in found)


@pytest.mark.parametrize(("test", "is_edited"), [("__name__ == '__main__'", False), ("__name__ != '__main__'", True)])
def test_a_right_main_guard_is_left_alone(test, is_edited):
    assert any(edit.line == 1 for edit in edits(f"if {test}:\n    n = 1\n")) == is_edited
