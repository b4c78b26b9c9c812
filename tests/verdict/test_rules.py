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
        ("list", "def f(x): return 0 if list(x) == [] else 1", 1),
        ("max", "if False: max = 3\ndef f(x): return max(0, 0)", 2),
        ("sorted", "f = lambda x: len(sorted(x))", 1),
        ("sorted", "def f(x): return 1\nf = lambda x: len(sorted(x))", 2),
        ("import math", "from math import *\ndef f(x): return int(pow(0, 1))", 2),
        ("pow", "from math import *\ndef f(x): return int(pow(0, 1))", 2),
        (".count", "class K: pass\nk = K()\nk.count = 0\ndef f(x): return x.count(k.count)", 4),
        (".sort", "def f(x):\n  getattr(x, 'sort')()\n  return 0", 2),
        (".sort", "def f(x):\n  list.sort(x)\n  return 0", 2),
        (".sqrt", "from math import sqrt\ndef f(x): return int(sqrt(0))", 2),
        ("import math", "from math import *\ndef f(x): return floor(0)", 2),
        ("import math", "def f(x):\n  import math as m\n  return m.floor(0)", 3),
        ("import os", "from os.path import basename\ndef f(x): return len(basename(''))", 2),
        ("for", "def f(x): return sum(1 for _ in x)", 1),
        ("loop", "def f(x):\n  while x: pass\n  return 0", 2),
        ("sorted", "def f(x): return n\nfor n in sorted([0]): pass", 2),
        ("recursion", "def f(x): return 0 if x else f([1])", 1),
        ("recursion", "def f(x): return 0 if x else g(x)\ndef g(x): return f([1])", 1),
        ("recursion", "def f(x):\n  def g(y): return g(y[1:]) if y else 0\n  return g([1])", 2),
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
        ("recursion", "def f(x): return f(x)\ndef f(x): return 0"),
        ("for", "def f(x): return 0\nf = [f(x) for x in 'ab']"),
        ("for", "def f(x):\n  for _ in x: pass\nold = f([])\ndef f(x): return 0"),
        ("max", "def g():\n  global max\n  max = 0\ndef f(x):\n  g()\n  return max"),
        ("list", "def f(x: list) -> list: return 0"),
        ("str", "def f(x): return 1 if isinstance(x, (int, str | bytes)) else 0"),
        ("list", "def f(x): return 0 if type(x) == list and type(x) in [list, tuple] else 1"),
        ("list", "def f(x):\n  match x:\n    case list(): return 0"),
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


@pytest.mark.parametrize(
    "source",
    [
        "class K:\n  def __init__(self): self.count = 0\ndef f(x): return K().count",
        "class K:\n  def count(self): return 0\n  def g(self): return self.count()\ndef f(x): return K().g()",
        "class K:\n  def count(self): return 0\nk = K()\ndef f(x): return k.count()",
    ],
)
@pytest.mark.parametrize("key", ["forbid", "require"])
def test_a_member_of_the_files_own_with_a_built_in_name(suite_of, graded, key, source):
    assert graded(suite_of(CASE.format(key=key, rule=".count")), source).status == "passed"


def test_a_rule_reaches_into_a_helper_module(suite_of, graded):
    suite = suite_of(CASE.format(key="forbid", rule="sorted"))
    result = graded(suite, "import hulp\ndef f(x): return hulp.g(x)", {"hulp": b"def g(x): return len(sorted(x))"})
    assert result.parts[0].findings[0].fields == {"rule": "sorted", "function": "hulp.g"}


def test_only_the_function_that_uses_it_fails(suite_of, graded):
    suite = suite_of("forbid: [max]\nfunctions:\n  f: {cases: '>>> f()'}\n  g: {cases: '>>> g()'}", "f = g = int")
    result = graded(suite, "def f(): return max(0, 0)\ndef g(): return 0")
    assert [part.status for part in result.parts] == ["failed", "passed"]


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("sum = 0\nfor i in range(3):\n  sum = sum + i\nprint(sum)", None),
        ("sum = 0\nsum = 3 if 3 > sum else sum\nprint(sum)", None),
        ("for i in range(3):\n  last = sum if i else 0\n  sum = last + i\nprint(sum)", None),
        ("print([x for sum in [[3]] for x in sum][0])", None),
        ("try: 1 / 0\nexcept Exception as sum: print(len(sum.args) + 2)", None),
        ("sum = sum([1, 2])\nprint(sum)", 1),
        ("total = sum([1, 2])\nsum = total\nprint(sum)", 1),
        ("for i in [3]:\n  sum = sum([i])\nprint(sum)", 2),
        ("def total(x): return sum(x)\nsum = total([3])\nprint(sum)", 1),
        ("sum = lambda x: x[0]\nprint(sum([3]))", None),
        ("for x in [[3]]:\n  sum = list(map(sum, [x]))[0]\nprint(sum)", 2),
        ("add = sum\nsum = add([3])\nprint(sum)", 1),
    ],
)
def test_a_program_uses_a_built_in_until_it_gives_that_name_a_value(suite_of, graded, source, line):
    [part] = graded(suite_of("forbid: [sum]\nprogram:\n  cases: [{stdin: '', stdout: '3'}]"), source).parts
    assert part.passed == 1
    assert [finding.line for finding in part.findings if finding.code == "forbidden"] == ([line] if line else [])


@pytest.mark.parametrize(
    ("body", "recurses"),
    [
        ("def size(self): return 1 + (self.rest.size() if self.rest else 0)", True),
        ("def size(self): return 1 + sum(each.size() for each in [self.rest] if each)", True),
        (
            "def size(self): return len(self)\n  def __len__(self): return 2 if self.rest is None else len(self.rest)",
            True,
        ),
        ("def size(self): return self.n\n  n = property(lambda self: self.rest.n if self.rest else 2)", True),
        ("def size(self): return len(self)\n  def __len__(self): return len([self, self.rest])", False),
        ("def size(self): return self.pop()\n  def pop(self): return [2].pop()", False),
        ("def size(self): return self.sqrt()\n  def sqrt(self): return int(math.sqrt(4))", False),
        ("def size(self): return super().size()", False),
    ],
)
def test_recursion_in_a_method(suite_of, graded, body, recurses):
    base = "import math\nclass B:\n  def __init__(self, rest=None): self.rest = rest\n  def size(self): return 2\n"
    text = "classes:\n  K:\n    {}: [recursion]\n    cases: |\n      >>> K(K()).size()\n      2\n"
    statuses = [
        graded(suite_of(text.format(key)), f"{base}class K(B):\n  {body}").status for key in ("forbid", "require")
    ]
    assert statuses == (["failed", "passed"] if recurses else ["passed", "failed"])


def test_a_module_that_setup_imports_can_be_forbidden(suite_of, graded):
    suite = suite_of("setup: import math\n" + CASE.format(key="forbid", rule="import math"))
    assert graded(suite, "def f(x): return math.floor(0)").status == "failed"
    assert graded(suite, "def f(x): return 0").status == "passed"


@pytest.mark.parametrize(
    ("given", "source", "modules"),
    [
        ("setup: 'def zero(): return sum(0 for _ in ())'", "def f(x): return zero()", {}),
        ("files: [hulp.py]", "from hulp import zero\ndef f(x): return zero()", {}),
        ("files: [hulp.py]", "import hulp\ndef f(x): return hulp.zero()", {}),
        ("", "from own import zero\ndef f(x): return zero()", {"own": b"def zero(): return 0"}),
    ],
)
def test_a_required_function_may_come_from_elsewhere(suite_of, graded, given, source, modules):
    text = f"{given}\nforbid: [loop]\n" + CASE.format(key="require", rule="zero")
    suite = suite_of(text, hulp="def zero(): return sum(0 for _ in ())")
    assert graded(suite, source, modules).status == "passed"
    assert graded(suite, "def f(x): return 0", modules).status == "failed"


def verdicts(suite_of, graded, rule, source):
    """Under `forbid` and under `require`, for a source whose `f([2, 1])` gives 3."""
    text = "functions:\n  f:\n    {}: ['{}']\n    cases: |\n      >>> f([2, 1])\n      3\n"
    results = [graded(suite_of(text.format(key, rule)), source) for key in ("forbid", "require")]
    assert [result.parts[0].passed for result in results] == [1, 1]
    return [result.status for result in results]


DECORATED = "def log(g):\n  def om(x): return g(x)\n  return om\n@log\ndef h(x): return 3\n@log\ndef f(x): return h(x)"
USED, UNUSED, NEITHER, BOTH = ["failed", "passed"], ["passed", "failed"], ["failed", "failed"], ["passed", "passed"]


@pytest.mark.parametrize(
    ("rule", "source", "expected"),
    [
        ("reversed", "def f(x): return sum(reversed(x))", USED),
        ("sum", "def f(x): return next(map(sum, [x]))", USED),
        ("sum", "import sys\ndef f(x):\n  sys.setprofile(None)\n  sys.settrace(None)\n  return sum(x)", USED),
        ("sum", "def f(x): return eval(f's{\"u\"}m({x})')", USED),
        ("sum", "import builtins\ndef f(x): return getattr(builtins, 'su' + 'm')(x)", USED),
        ("sum", "import builtins\ndef f(x): return vars(builtins)['su' + 'm'](x)", USED),
        ("sum", "def f(x): return sum(x)\nsum = f([1])", USED),
        ("sum", "def f(x): return 3 if x else sum(x)", NEITHER),
        ("sum", "def f(x):\n  return 3\n  return sum(x)", UNUSED),
        ("sum", "def f(x):\n  def oud(): return sum(x)\n  return 3", UNUSED),
        ("sum", "T = [1, 2]\ndef f(x): return T[0] + T[1]\nprint(sum(T))", UNUSED),
        ("sum", "def f(x):\n  def sum(a, b): return a + b\n  return sum(*x)", BOTH),
        ("int", "def f(x):\n  match x:\n    case [int(a), b]: return a + b", UNUSED),
        (".sort", "def f(x):\n  getattr(x, 'so' + 'rt')()\n  return 3", USED),
        (".sort", "class L(list):\n  def sort(self): super().sort()\ndef f(x): return L(x).sort() or 3", USED),
        (".sort", "class L(list): pass\nclass K:\n  def sort(self): pass\ndef f(x): return L(x).sort() or 3", USED),
        (
            ".pop",
            "class A:\n  def pop(s): return 3\nclass B(A):\n  def pop(s): return super().pop()\n"
            "def f(x): return B().pop()",
            BOTH,
        ),
        (".count", "from collections import namedtuple\ndef f(x): return namedtuple('P', 'count')(3).count", BOTH),
        (".count", "from itertools import count\ndef f(x): return next(count(3))", UNUSED),
        (".join", "import os\ndef f(x): return len(os.path.join('a', 'b'))", UNUSED),
        (".append", "import random\ndef f(x): return random.sample(x, 2) and 3", UNUSED),
        ("import math", "from math import pi\nP = pi\ndef f(x): return int(P)", USED),
        ("import math", "from math import *\ndef f(x): return sum(x)", UNUSED),
        ("import math", "import math\ndef f(math): return sum(math)\nprint(math.pi)", UNUSED),
        ("import math", "def f(x): return int(__import__('math').pi)", USED),
        ("import os.path", "from os import path\ndef f(x): return len(path.join('a', 'b'))", USED),
        ("loop", "def f(x): return sum(x)\nfor i in range(3): print(f([i]))", UNUSED),
        ("loop", "T = [3]\ndef f(x): return T[0]\nfor t in T: print(t)", UNUSED),
        ("loop", "def f(x): return sum(x)\ndef test():\n  for i in range(3): f([i])\ntest()", UNUSED),
        ("loop", "def maak(): return [i for i in range(5)]\nT = maak()\ndef f(x): return T[3]", USED),
        ("while", "n = 0\nwhile n < 3: n += 1\ndef f(x): return n", USED),
        ("for", "def f(x):\n  if False:\n    for _ in x: pass\n  return 3", NEITHER),
        ("recursion", "def f(x): return 3 if x else f([1])", NEITHER),
        (
            "recursion",
            "import functools\n@functools.cache\ndef s(n): return n and n + s(n - 1)\ndef f(x): return s(2)",
            USED,
        ),
        ("recursion", "def f(x): return (lambda g: g(g, 2))(lambda g, n: n and n + g(g, n - 1))", USED),
        ("recursion", "def g(n):\n  if n: yield from g(n - 1)\n  yield n\ndef f(x): return sum(g(2))", USED),
        ("recursion", "def f(x, k=int): return f(x[1:], lambda s: k(s + x[0])) if x else k(0)", USED),
        (
            "recursion",
            "from concurrent.futures import ThreadPoolExecutor as T\n"
            "def s(n): return n and n + s(n - 1)\ndef f(x): return T().submit(s, 2).result()",
            USED,
        ),
        ("recursion", "class K:\n  def kopie(self): return f([])\ndef f(x): return K() and 3", UNUSED),
        ("recursion", "def recursion(x): return 3\ndef f(x): return recursion(x)", UNUSED),
        ("recursion", DECORATED, UNUSED),
        ("recursion", "import copy\ndef f(x): return sum(copy.deepcopy([[x]])[0][0])", UNUSED),
        ("recursion", "def f(x): return sum(x)\ndef s(n): return n and s(n - 1)\nprint(s(3))", UNUSED),
    ],
)
def test_rules_are_observed(suite_of, graded, rule, source, expected):
    assert verdicts(suite_of, graded, rule, source) == expected


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("def hulp(n): return 0\ndef f(x): return sum(map(hulp, [1]))", "passed"),
        ("def helper(n): return 0\ndef f(x): return helper(1)", "passed"),
        ("def hulp(n): return 0\nh = hulp\ndef f(x): return h(1)", "passed"),
        ("import functools\n@functools.cache\ndef hulp(n): return 0\ndef f(x): return hulp(1)", "passed"),
        ("class K:\n  def hulp(self): return 0\ndef f(x): return K().hulp()", "passed"),
        ("def hulp(n): return 0\nT = [hulp(1)]\ndef f(x): return T[0]", "passed"),
        ("hulp = lambda n: 0\ndef f(x): return hulp(1)", "passed"),
        ("def om(g): return lambda n: g(n)\nhulp = om(int)\ndef f(x): return hulp(0)", "passed"),
        ("hulp = lambda n: 0\ndef f(x): return hulp and 0", "failed"),
        ("def hulp(n): return 0\ndef f(x):\n  h = hulp\n  return 0", "failed"),
        ("def hulp(n): return 0\ndef f(x): return 0\nprint(hulp(1))", "failed"),
        ("def hulp(n): return 0\ndef f(x): return hulp(1) if x else 0", "failed"),
    ],
)
def test_a_required_helper_has_to_be_called(suite_of, graded, source, status):
    suite = suite_of("aliases: {hulp: [helper]}\n" + CASE.format(key="require", rule="hulp"))
    assert graded(suite, source).status == status


@pytest.mark.parametrize("call", ["f(g([1]))", "f(sorted([]))", "f([], sorted)"])
def test_what_a_case_does_itself_is_not_the_parts(suite_of, graded, call):
    suite = suite_of(CASE.format(key="forbid", rule="sorted").replace("f([])", call))
    source = "def g(x): return sorted(x)[1:]\ndef f(x, given=list): return len(given(x))"
    assert graded(suite, source).status == "passed"


def test_code_that_fails_is_not_told_that_it_lacks_what_it_never_got_to(suite_of, graded):
    suite = suite_of(CASE.format(key="require", rule="recursion"))
    assert "required" not in [each.code for each in graded(suite, "def f(x): return x[0] + f(x[1:])").parts[0].findings]
    assert "required" in [each.code for each in graded(suite, "def f(x): return x[0]").parts[0].findings]


def test_watching_costs_no_points_for_time(suite_of, graded):
    """The code has no end only where it is watched."""
    source = """
        import builtins
        def f(x):
            while hasattr(builtins, '__watcher__'): pass
            return 0 if x else f([1])
    """
    suite = suite_of("limits: {seconds: 0.05}\nforbid: [sorted]\n" + CASE.format(key="require", rule="recursion"))
    assert graded(suite, source).status == "passed"


def test_a_rule_may_be_met_beyond_the_shown_cases_but_not_by_a_hidden_input(suite_of, graded):
    hidden = "    hidden: |\n      >>> f([1])\n      0\n"
    suite = suite_of(CASE.format(key="require", rule="recursion") + hidden)
    assert graded(suite, "def f(x): return f(x[1:]) if x else 0").status == "passed"
    for secret in (4712, 5712):
        suite = suite_of(CASE.format(key="require", rule="recursion") + hidden.replace("1", str(secret)))
        assert graded(suite, "def f(x): return f([]) if x == [4712] else 0").status == "failed"
    suite = suite_of((CASE.format(key="require", rule="recursion") + hidden).replace("[]", "3").replace("[1]", "5"))
    assert graded(suite, "def f(n): return f(-n) if n < 0 else 0").status == "failed"
    suite = suite_of(CASE.format(key="require", rule="recursion").replace("cases", "hidden"))
    assert [graded(suite, f"def f(x): return {body} if x else 0").score for body in ("f([])", "0")] == [1, 0]
    suite = suite_of(CASE.format(key="forbid", rule="sorted") + hidden)
    assert graded(suite, "def f(x):\n  if x: eval('sor' + 'ted')\n  return 0").parts[0].findings == ()


def test_a_long_chain_of_branches_is_watched_too(suite_of, graded):
    chain = "".join(f"  elif x == {number}: pass\n" for number in range(400))
    source = f"x = 0\nif x:\n  pass\n{chain.replace('  elif', 'elif')}def f(x):\n  if x: pass\n{chain}  return sum(x)"
    assert graded(suite_of(CASE.format(key="require", rule="sum")), source).status == "passed"


@pytest.mark.parametrize(
    ("rule", "use"),
    [
        ("sorted", "sorted(x)"),
        (".sort", "x.sort()"),
        (".sort", "getattr(x, 'sort')"),
        ("while", "\n    while x: pass"),
        ("for", "[y for y in x]"),
        ("recursion", "f([])"),
        ("recursion", "g()"),
        ("recursion", "K().m()"),
    ],
)
def test_what_is_forbidden_counts_in_a_branch_that_no_case_takes(suite_of, graded, rule, use):
    source = f"def f(x):\n  if x: {use}\n  return 0\ndef g(): f([])\nclass K:\n  def m(self): self.m()"
    [part] = graded(suite_of(CASE.format(key="forbid", rule=rule)), source).parts
    assert (part.passed, part.score, [each.code for each in part.findings]) == (1, 0, ["forbidden"])


def test_every_rule_is_watched_until_the_last_case(suite_of, graded):
    text = "functions:\n  f:\n    require: [min, max]\n    forbid: [abs]\n    cases: |\n"
    suite = suite_of(text + "".join(f"      >>> f({n})\n      {n}\n" for n in range(3)))
    [part] = graded(suite, "def f(n): return eval(['min(0, 1)', 'max(0, 1)', 'a' + 'bs(2)'][n])").parts
    assert [(each.code, each.fields["rule"]) for each in part.findings] == [("forbidden", "abs")]


def test_a_method_of_the_teachers_class_is_not_the_students_own(suite_of, graded):
    suite = suite_of("setup: |\n  class S:\n    def pop(self): return 0\n" + CASE.format(key="forbid", rule=".pop"))
    assert graded(suite, "class K:\n  def pop(self): return 0\ndef f(x): return S().pop()").status == "failed"
    assert graded(suite, "class K:\n  def pop(self): return 0\ndef f(x): return K().pop()").status == "passed"
