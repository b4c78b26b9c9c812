import ast
import textwrap
import warnings

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from grader.runner.reading import SetupCode, StudentFile
from grader.runner.salvage import MAX_FAULTS, salvage

BEFORE = 'def before():\n    """Doc."""\n    return 1\n\n'
AFTER = '\n@staticmethod\ndef after():\n    """Doc."""\n    return """\ndef text():\n"""\nlast = [\n1]\n'

# The broken stretch, the line of its fault within it, and the name that it would have defined.
BROKEN = {
    "colon": ("def f()\n    return 1\n", 1, "f"),
    "bracket": ("def f():\n    x = (1,\n    return x\n", 2, "f"),
    "closing bracket": ("def f():\n    return 1)\n", 2, "f"),
    "string": ("def f():\n    return 'a(\n", 2, "f"),
    "docstring": ('def f():\n    """Doc.\n    return 1\n', 2, "f"),
    "unindented body": ("def f():\nx = 1\nif x:\n    x = 2\nreturn x\n", 2, "f"),
    "unindented return": ("def f():\n    x = 1\nreturn x\n", 3, "f"),
    "no body": ("def f():\n    # later\n", 2, "f"),
    "split line": ("def f(x):\n    if x ==\n1:\n        return 1\n", 2, "f"),
    "tabs": ("def f():\n        x = 1\n\treturn x\n", 3, "f"),
    "decorator": ("@staticmethod\ndef f(:\n    pass\n", 2, "f"),
    "text at the margin": ('def f():\n    x = = 1\n    return """\nimport this\ndef g():\n"""\n', 2, "f"),
    "comment at the margin": ("def f():\n    x = 1\n# why\n    return = x\n", 4, "f"),
    "break": ("def f():\n    break\n", 2, "f"),
    "nonlocal": ("def f():\n    nonlocal x\n", 2, "f"),
    "null byte": ("def f():\n    return '\0'\n", 2, "f"),
    "capital": ("Def f():\n    return 1\n", 1, "f"),
    "class": ("class A:\n    def f(self):\n        pass\n   def g(self):\n        pass\n", 4, "A"),
    "slipped": ("  def f():\n    return 1\n", 1, "f"),
    "python 2": ("print 'a'\n", 1, None),
    "top-level bracket": ("print(before(\n", 1, None),
    "stray bracket": (")\n", 1, None),
    "else": ("if 1:\n    x = = 1\nelse:\n    pass\n", 2, None),
    "pasted session": (">>> before()\n", 1, None),
    "late future": ("from __future__ import annotations\n", 1, None),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_one_fault_and_the_rest_stays_in_its_place(kind):
    broken, line, name = BROKEN[kind]
    source, faults = salvage(BEFORE + broken + AFTER)
    assert [(fault["line"], fault["name"]) for fault in faults] == [(4 + line - (kind == "no body"), name)]
    assert source == BEFORE + "\n" * broken.count("\n") + AFTER


def test_each_broken_function_is_reported():
    _, faults = salvage("def f(:\n    pass\ndef g():\n    pass\ndef h():\nreturn 1\n")
    assert [(fault["name"], fault["first"], fault["last"]) for fault in faults] == [("f", 1, 2), ("h", 5, 6)]
    assert "line 5" in faults[1]["message"] and faults[1]["kind"] == "IndentationError"


FINISHED = "def f():\n    return 1\n"


@pytest.mark.parametrize(
    ("above", "broken", "below"),
    [
        ("", "def f():\n    return max(1,\n", "N = [\n3]\n"),
        ("", "def f():\n    x = 1\n  return max(x\n", "N = 3\n"),
        ("", "def f(x):\n    if x:\nreturn 1\n\n", "N = 3\n"),
        ("", "def f():\nx = 1\nprint(x)\n", ""),
        ("", "print(before(1)\n", "N = 3\n"),
        ("", 'def f():\n    """Doc""\n    return 1\n', "import math\nN = 3\n"),
        ("import math\n", "  print(1)\n", ""),
        (FINISHED, " print(f())\n", ""),
        (FINISHED, "return 2\n", ""),
        (FINISHED, "  if __name__ == '__main__':\n    f()\n", ""),
        (FINISHED, "print(1)\n    return 2\n", ""),
        ("", FINISHED + "  else:\n    return 2\n", ""),
        ("", "def f():\n    for x in 'ab':\n        return 1\n  return 2\n", ""),
        ("", "def f():\n    x = 1\nprint(x)\n    return x\n", ""),
        ("", "N = 1\n    + 2 +\n", ""),
    ],
)
def test_a_fault_takes_exactly_what_belongs_to_it(above, broken, below):
    source, faults = salvage(BEFORE + above + broken + below + AFTER)
    assert (source, len(faults)) == (BEFORE + above + "\n" * broken.count("\n") + below + AFTER, 1)


@pytest.mark.parametrize("margin", [" ", "    ", "\t"])
def test_a_file_that_is_indented_as_a_whole(margin):
    source, faults = salvage("# Naam\n" + textwrap.indent(BEFORE + "def f(:\n", margin))
    assert source == "# Naam\n" + BEFORE + "\n"
    assert [(fault["line"], fault["name"]) for fault in faults] == [(2, None), (6, "f")]


@pytest.mark.parametrize(
    ("method", "line", "name"),
    [
        ("def b(self)\n    pass\n", 4, "A.b"),
        ("@property\ndef b(self):\n    return (1\n", 6, "A.b"),
        ("def b(self):\nreturn 1\n", 5, "A.b"),
        ("def b(self):\n    pass\n  def d(self):\n    pass\n", 6, "A"),
        ("def __init__(self:\n    pass\n", 4, "A"),
    ],
)
def test_a_broken_method_leaves_its_class(method, line, name):
    above, below = "class A:\n    def a(self):\n        pass\n", "    def c(self):\n        pass\n"
    source, faults = salvage(above + textwrap.indent(method, "    ") + below + AFTER)
    assert [(fault["line"], fault["name"]) for fault in faults] == [(line, name)]
    assert source.lstrip() == (AFTER if name == "A" else above + "\n" * method.count("\n") + below + AFTER).lstrip()


def test_a_file_full_of_faults_keeps_its_function():
    source, faults = salvage("a b\n" * 2000 + "def f(): pass")
    assert (len(faults), source.strip()) == (MAX_FAULTS, "def f(): pass")


WORDS = ['"""', "'" * 3, "\n    ", "\ndef g():", "\nelse:", "return ", "\nglobal x", "x=1"]
PIECES = [*"()[]{}'\"\\\t\f\n\0:#@", *WORDS]
NOISE = st.lists(st.sampled_from(PIECES) | st.characters(exclude_characters="\r"), max_size=12).map("".join)


@example("\\", -1, True)
@given(NOISE, st.integers(0, 200), st.booleans())
def test_any_text_leaves_code_that_compiles(noise, position, load):
    whole = "class A:\n    def a(self):\n        return 1\n    def b(self):\n        pass\n" + BEFORE + AFTER
    text = whole[:position] + noise + whole[position:]
    with warnings.catch_warnings(action="ignore"):
        reading = StudentFile(text)
        reading.plan(["before", "last"] if load else None, SetupCode(""), "tests")
        ast.parse(reading.source + "\n")
    lines = text.split("\n")
    assert all(kept in (line, "") for kept, line in zip(reading.source.split("\n"), lines, strict=True))
    assert all(1 <= fault["first"] <= fault["line"] <= fault["last"] <= len(lines) for fault in reading.faults)
    assert bool(reading.faults) == (reading.source != text)


@pytest.mark.parametrize("more", ["", "N = 3", "g = lambda: 1", "def f(): 1", "f()", "while 1: pass", "class A: pass"])
def test_reading_without_a_tree_gives_the_same(more):
    source = f"def f(x=1):\n    def inner(): pass\n{more}\n"
    assert StudentFile(source).definitions == StudentFile(source + "import math").definitions
