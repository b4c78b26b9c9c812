import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.runner.toplevel import TopLevel

NUMBER, LIST = st.sampled_from("abc"), st.sampled_from("XYZ")
START = "a = b = c = 1\nX, Y, Z = [1], [2], [3]\ndef grow(x): x.append(a)\ndef double():\n    global b\n    b *= 2\n"
SIMPLE = st.builds(
    lambda form, m, n, one, other: form.format(m=m, n=n, one=one, other=other),
    st.sampled_from(
        [
            "{m} = {n} + 1",
            "{m} += {n}",
            "{m} = sum({one})",
            "{m}, {n} = {n}, 3",
            "{one} = [{m}]",
            "{one} = {other} + [{m}]",
            "{one} = [{m} + {n} for {m} in {other}]",
            "{one}.append({m})",
            "{one}[0] = {m}",
            "{m} = {one}.pop() if len({one}) > 1 else 0",
            "grow({one})",
            "double()",
            "str({m})",
        ]
    ),
    NUMBER,
    NUMBER,
    LIST,
    LIST,
)
HEADERS = st.builds(
    str.format, st.sampled_from(["if {} % 2:", "for {} in range(2):", "for _ in range({} % 3):"]), NUMBER
)


def _block(header, statements):
    return "\n    ".join([header, *"\n".join(statements).split("\n")])


STATEMENTS = st.recursive(
    SIMPLE, lambda inner: st.builds(_block, HEADERS, st.lists(inner, min_size=1, max_size=3)), max_leaves=5
)


def _answer(body):
    namespace = {}
    exec(compile(ast.Module(body, []), "", "exec"), namespace)
    return namespace["f"]()


@given(st.lists(STATEMENTS, max_size=8), NUMBER | LIST)
def test_without_own_tests_a_part_sees_what_it_would_after_the_whole_file(statements, name):
    body = ast.parse(START + "\n".join(statements) + f"\ndef f(): return {name}").body
    assert _answer(TopLevel(body, ["f"]).to_load(["f"])[0]) == _answer(body)


def test_what_no_part_needs_is_left_out():
    body = ast.parse("T = []\nfor i in range(3):\n    print(i)\n    T.append(i)\nn = input()\ndef f(): return T").body
    loaded = ast.unparse(ast.Module(TopLevel(body, ["f"]).to_load(["f"])[0], []))
    assert loaded == "T = []\nfor i in range(3):\n    T.append(i)\n\ndef f():\n    return T"


@pytest.mark.parametrize(
    ("tests", "others"),
    [
        ("x = [1]\nfor n in x:\n    print(f(n))\nx = f(2)\nsum = 3", []),
        ("print(f(1))\nP = 3", ["end"]),
        ("P = 3\nprint(f(1))\nP = 4", ["definitions", "end"]),
        ("if __name__ == '__main__':\n    P = 3\n    print(f(1))", ["calls"]),
    ],
)
def test_only_a_boundary_that_loads_something_else_is_offered(tests, others):
    body = ast.parse("P = 1\nP += 1\ndef f(n): return sum([n]) ** P\n" + tests).body
    assert TopLevel(body, ["f"]).other_boundaries == others
