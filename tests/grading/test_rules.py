import pytest

CASE = "functions:\n  f:\n    {key}: ['{rule}']\n    cases: |\n      >>> f([])\n      0\n"


@pytest.mark.parametrize(
    ("rule", "source", "line"),
    [
        ("sorted", "def f(x):\n  sorted(x)\n  return 0", 2),
        ("sorted", "def g(x): return sorted(x)\ndef f(x): return len(g(x))", 1),
        ("sorted", "s = sorted\ndef f(x): return len(s(x))", 1),
        ("sorted", "sorted = sorted\ndef f(x): return len(sorted(x))", 1),
        ("sorted", "def f(x, sorted=sorted): return len(sorted(x))", 1),
        ("sorted", "import builtins\ndef f(x): return len(builtins.sorted(x))", 2),
        ("sorted", "from builtins import sorted as s\ndef f(x): return len(s(x))", 2),
        ("sorted", "def f(x): return len(eval('sorted(x)'))", 1),
        ("sorted", "def f(x): return len(sorted(x))\ng = f\ndef f(x): return g(x)", 1),
        ("max", "if False: max = 3\ndef f(x): return max(0, 0)", 2),
        ("sorted", "f = lambda x: len(sorted(x))", 1),
        (".sort", "def f(x):\n  getattr(x, 'sort')()\n  return 0", 2),
        (".sort", "def f(x):\n  list.sort(x)\n  return 0", 2),
        (".sqrt", "from math import sqrt\ndef f(x): return int(sqrt(0))", 2),
        ("import math", "from math import *\ndef f(x): return floor(0)", 2),
        ("import math", "def f(x):\n  import math as m\n  return m.floor(0)", 3),
        ("import os", "from os.path import basename\ndef f(x): return len(basename(''))", 2),
        ("for", "def f(x): return sum(1 for _ in x)", 1),
        ("loop", "def f(x):\n  while x: pass\n  return 0", 2),
        ("recursion", "def f(x): return f(x[1:]) if x else 0", 1),
        ("recursion", "def f(x): return g(x) if x else 0\ndef g(x): return f(x[1:])", 1),
        ("recursion", "def f(x):\n  def g(y): return g(y[1:]) if y else 0\n  return g(x)", 2),
    ],
)
def test_a_use_breaks_forbid_and_meets_require(suite_of, graded, rule, source, line):
    [part] = graded(suite_of(CASE.format(key="forbid", rule=rule)), source).parts
    assert (part.status, part.score, part.findings[0].code, part.findings[0].line) == ("failed", 0, "forbidden", line)
    assert graded(suite_of(CASE.format(key="require", rule=rule)), source).status == "passed"


@pytest.mark.parametrize(
    ("rule", "source"),
    [
        ("sorted", "def f(x):\n  'sorted(x)'\n  return 0  # sorted(x)"),
        ("sorted", "def f(x):\n  sorted = []\n  return len(sorted)"),
        ("sorted", "def sorted(x): return x\ndef f(x): return len(sorted(x))"),
        ("sorted", "def f(x): return 0\ndef test(): return sorted([])\nprint(sorted([]))"),
        ("sorted", "def f(x): return len(sorted(x))\nprint(f([]))\ndef f(x): return 0"),
        ("sorted", "def f(x): return n\nfor n in sorted([0]): pass"),
        ("recursion", "def f(x): return f(x)\ndef f(x): return 0"),
        ("list", "def f(x: list) -> list: return 0"),
        (".sort", "def sort(x): return 0\ndef f(x): return sort(x)"),
        ("import math", "import math\ndef f(x): return 0"),
        ("while", "def f(x):\n  for _ in x: pass\n  return 0"),
        ("recursion", "def g(x): return 0\ndef f(x): return g(g(x))"),
        ("recursion", "def f(x):\n  f = 0\n  return f"),
    ],
)
def test_what_only_looks_like_a_use(suite_of, graded, rule, source):
    assert graded(suite_of(CASE.format(key="forbid", rule=rule)), source).status == "passed"
    [part] = graded(suite_of(CASE.format(key="require", rule=rule)), source).parts
    own_function = source.startswith(f"def {rule}(")
    assert [finding.code for finding in part.findings] == ([] if own_function else ["required"])


def test_a_rule_reaches_into_a_helper_module(suite_of, graded):
    suite = suite_of(CASE.format(key="forbid", rule="sorted"))
    result = graded(suite, "import hulp\ndef f(x): return hulp.g(x)", {"hulp": b"def g(x): return len(sorted(x))"})
    assert result.parts[0].findings[0].fields == {"rule": "sorted", "function": "hulp.g"}


def test_only_the_function_that_uses_it_fails(suite_of, graded):
    suite = suite_of("forbid: [max]\nfunctions:\n  f: {cases: '>>> f()'}\n  g: {cases: '>>> g()'}", "f = g = int")
    result = graded(suite, "def f(): return max(0, 0)\ndef g(): return 0")
    assert [part.status for part in result.parts] == ["failed", "passed"]
