"""The parts get what they need of the top level, and a student's own tests change nothing that a case sees."""

import pytest
from harness import write

from grader.exercise import catalogue
from grader.grading.grade import grade
from grader.model.submission import Submission
from grader.model.trial import Program, Step, Trial

ANSWER = "functions:\n  f:\n    cases: |\n      >>> f(3)\n      9\n      >>> f(4)\n      16\n"
MAIN = "if __name__ == '__main__':\n"
LOOKUP = "def f(n): return T[n]\n"
POWER = "def f(n): return n ** P\n"

# Each makes the squares in its own way, and works when it is run as a program or imported.
NEEDED = {
    "loop": "T = []\nfor i in range(9): T.append(i * i)\n" + LOOKUP,
    "while, after the function": LOOKUP + "T = {}\ni = 0\nwhile True:\n  T[i] = i * i\n  i += 1\n  if i > 8: break",
    "loop with a test in it": LOOKUP + "T = []\nfor i in range(9):\n  T.append(i * i)\n  print(f(i), input())",
    "filled by a function": "T = []\ndef vul():\n  for i in range(9): T.append(i * i)\nvul()\n" + LOOKUP,
    "filled as an argument": "def vul(t):\n  t += [0]\n  t.extend([1, 4, 9, 16])\nT = []\nok = vul(T)\n" + LOOKUP,
    "made by a function": "def start():\n  global P\n  P = 2\nstart()\n" + POWER,
    "made by a printed call": "def start():\n  global P\n  P = 2\nprint(start())\n" + POWER,
    "a piece": "G = [[] for _ in range(9)]\nfor i, r in enumerate(G): r.append(i * i)\ndef f(n): return G[n][0]",
    "through another name": "T = []\nt = T\nt += [0, 1, 4, 9, 16]\n" + LOOKUP,
    "by a library": "import bisect\nT = [0, 1, 4, 16]\nbisect.insort(T, 9)\n" + LOOKUP,
    "from the part itself": "T = None\ndef f(n): return T[n] if T else n * n\nT = [f(i) for i in range(9)]",
    "an iterator that has moved on": "it = iter([7, 2])\nkop = next(it)\nP = next(it)\n" + POWER,
    "unpacked": "a, (P, b) = 1, (2, 3)\n" + POWER,
    "branches": "import sys\nif sys.version_info < (3,):\n  P = 1\nelse:\n  P = 2\n" + POWER,
    "try": "try:\n  int('a')\n  P = 1\nexcept ValueError:\n  P = 2\n" + POWER,
    "fallback for an import": "try:\n  from nergens import f\nexcept ImportError:\n  def f(n): return n * n",
    "with": "import io\nwith io.StringIO('kop\\n2') as b:\n  b.readline()\n  P = int(b.read())\n" + POWER,
    "match": "match [2]:\n  case [P]: pass\n" + POWER,
    "walrus": "print(P := 2)\n" + POWER,
    "default": "M = 2\ndef f(n, p=M): return n ** p\nM = 5",
    "annotation": "Getal = int\ndef f(n: Getal) -> Getal: return n * n",
    "wrapped": "import functools\ndef f(n): return n * n\nf = functools.lru_cache(None)(f)\nprint(f(2))",
    "own wrapper": "def f(n): return n\ndef kw(g): return lambda n: g(n) ** 2\nf = kw(f)",
    "made by a call": "def macht(p): return lambda n: n ** p\nf = macht(2)\nprint(f(2))",
    "another name": "def kwadraat(n): return n * n\nf = kwadraat",
    "table of functions": "def a(n): return n * n\nT = {}\nT['a'] = a\ndef f(n): return T['a'](n)",
    "registered": "T = []\ndef reg(g): T.append(g)\n@reg\ndef a(n): return n * n\ndef f(n): return T[0](n)",
    "attribute of a function": "def f(n): return n ** f.p\nf.p = 2",
    "attribute of a class": "class K: pass\nK.p = 2\ndef f(n): return n ** K.p",
    "an object": "class K:\n  def zet(self, p): self.p = p\nk = K()\nk.zet(2)\ndef f(n): return n ** k.p",
    "by reflection": "P = 2\ndef f(n): return n ** globals()['P']",
    "set by reflection": "globals()['P'] = 2\n" + POWER,
    "a built-in's name": "max = 2\ndef f(n): return n ** max",
    "a built-in's name, with a method": "dict = {3: 9, 4: 16}\ndef f(n): return dict.get(n)",
    "an earlier value stays": "P = 2\nP = int(input())\n" + POWER,
    "set between two functions": "P = 1\ndef g(): return P\nprint(g())\nP = 2\n" + POWER,
    "extended for a later function": "T = [0, 1]\ndef f(n): return T[n] if n < 2 else g(n)\nprint(f(1))\n"
    "T += [4, 9, 16]\ndef g(n): return T[n]",
    "set for a later function's table": "P = 1\ndef f(n): return g(n) if n > 1 else P\nprint(f(1))\n"
    "P = 2\nT = [i ** P for i in range(9)]\ndef g(n): return T[n]",
    "set for a later function's loop": "P = 1\ndef f(n): return g(n) if n > 1 else P\nprint(f(1))\n"
    "P = 9\nT = []\nfor i in range(P): T.append(i * i)\ndef g(n): return T[n]",
    "a helper named input": "def f(n): return input(n)\ndef input(n): return n * n\nprint(f(2))",
    "a helper named input, without a prompt": "def f(n): return n ** input()\ndef input(): return 2\nprint(f(2))",
    "a subclass that is never named": "P = 2\nclass A: pass\nclass B(A):\n  def g(n): return n ** P\n"
    "def f(n): return A.__subclasses__()[0].g(n)",
    "precision": "from decimal import *\ngetcontext().prec = 2\n"
    "def f(n): return int(Decimal(n * n) + Decimal('.99')) - 1",
    "guard: computed": POWER + MAIN + "  a = 1\n  P = a + a\n  print(f(int(input())))",
    "guard: after input": POWER + MAIN + "  n = int(input())\n  P = 2\n  print(f(n))",
    "guard: loop": "T = [0]\n" + LOOKUP + MAIN + "  for i in range(1, 9): T.append(i * i)",
    "guard: placeholder": "P = None\n" + POWER + MAIN + "  P = 2",
    "guard: in a try": POWER + MAIN + "  try:\n    P = 2\n    print(f(int(input())))\n  except ValueError: pass",
    "guard: star": "def f(n): return int(prod([n, n]))\n" + MAIN + "  from math import *",
    "guard: helper": "def f(n): return g(n)\n" + MAIN + "  def g(n): return n * n",
    "guard: else": "if '__main__' == __name__:\n  input()\nelse:\n  P = 2\n" + POWER,
    "in an endless menu": "while True:\n  def f(n): return n * n\n  print(f(int(input())))",
    "limit in main": "import sys\ndef d(n): return n and d(n - 1)\ndef f(n): return n * n + d(3000)\n"
    "def main():\n  sys.setrecursionlimit(9000)\n  print(f(int(input())))\n" + MAIN + "  main()",
    "limit by its own name": "from sys import setrecursionlimit as zet, setrecursionlimit\nsetrecursionlimit(9000)\n"
    "def d(n): return n and d(n - 1)\ndef f(n): return n * n + d(3000)",
}
COUNTING = "k = 0\ndef f(n):\n  global k\n  k += 1\n  return n * n if k < 3 else 0\n"
# Each is right until its own tests have run.
TESTS = {
    "print": COUNTING + "print(f(1))",
    "assigned": COUNTING + "a = f(1)\nprint(a)",
    "loop": COUNTING + "for i in range(5):\n  assert f(i) >= 0",
    "shown by a function": COUNTING + "a = f(1)\ndef toon(): print(a)\ntoon()",
    "all of unittest": COUNTING + "import unittest\nclass T(unittest.TestCase):\n  def test(self): f(1)\n"
    "unittest.main(__name__, exit=False)",
    "of a helper": COUNTING.replace("f(n)", "g(n)") + "def f(n): return g(n)\nprint(g(1))\na = g(1)\nassert g(1)",
    "handed on": COUNTING + "print(list(map(f, [1, 2])))",
    "test function": COUNTING + "def test(g):\n  uit = []\n  uit.append(g(1))\ntest(f)",
    "main": COUNTING + "def main():\n  global k\n  f(1)\n  k = 7\nmain()",
    "reset after a test": COUNTING + "print(f(1))\nk = 5\nprint(f(1))",
    "guard sets the state": COUNTING + MAIN + "  k = 5",
    "another constant": "P = 2\n" + POWER + "print(f(2))\nP = 3\nprint(f(2))",
    "another constant, after a table": "P = 2\ndef f(n): return n ** P + T[0]\nT = [0] * P\nprint(f(2))\nP = 3\nf(2)",
    "another constant, before the first test": "P = 2\n" + POWER + "P = 3\nprint(f(2))",
    "another constant, in a test function": "P = 2\n" + POWER + "def test():\n  global P\n  P = 3\n  f(2)\ntest()",
    "another constant, for a framework": "P = 2\n" + POWER + "P = 3\nimport unittest\ndef test_f(): f(2)",
    "another constant, both below the function": POWER + "P = 2\nP = 3\nprint(f(2))",
    "another constant, for an alias": "P = 2\ndef g(n): return n ** P\nf = g\nprint(f(2))\nP = 3\nprint(f(2))",
    "another constant, for an added method": "class K: pass\nP = 2\ndef g(n): return n ** P\nK.g = g\n"
    "def f(n): return K.g(n)\nprint(f(2))\nP = 3\nprint(f(2))",
    "another constant, between a test's methods": "class K:\n  def g(s, n): return n ** P\ndef f(n): return K().g(n)\n"
    "k = K()\nP = 2\nk.g(1)\nP = 3\nk.g(1)",
    "a mocked module": "import math\ndef f(n): return math.prod([n, n])\nmath.prod = lambda x: 1\nassert f(2) == 1",
    "another constant, guarded": "P = 2\n" + POWER + MAIN + "  P = 3\n  print(f(2))",
    "a changed table": "T = [0, 1, 4, 9, 16]\n" + LOOKUP + "print(f(1))\nT.reverse()\nprint(f(1))",
    "a changed table, guarded": "T = [0, 1, 4, 9, 16]\n" + LOOKUP + MAIN + "  T.reverse()",
    "result in its place": "def f(n): return n * n\nf = f(2)\nprint(f)",
    "variable in its place": "def f(n): return n * n\nwith open('x', 'w') as f: pass\nfor f in range(2): pass",
    "result in a helper's place": "def g(n): return n * n\ndef f(n): return g(n)\ng = g(2)",
    "result in a built-in's place": "def f(n): return sum([n] * n)\nsum = f(1) + f(2)\nprint(sum)",
    "data in a built-in's place": "def f(n): return len(list(range(n * n)))\nlist = [1, 2]\nprint(list)",
    "result in an import's place": "from math import prod\ndef f(n): return prod([n, n])\nprod = f(2)",
    "a parameter's name": "def f(n): return n * n\nwhile True: n = f(2)",
    "doctest": COUNTING.replace("  global", '  """\n  >>> f(1)\n  """\n  global') + "import doctest\n"
    "doctest.run_docstring_examples(f, globals())",
    "unittest": COUNTING + "import unittest\nclass T(unittest.TestCase):\n  def test(self): f(1)\nT().test()",
}


@pytest.fixture(scope="module")
def squares(tmp_path_factory, sandbox):
    return catalogue.load(
        write(tmp_path_factory.mktemp("kwadraat"), {"exercise.yaml": "format: 1\n" + ANSWER}), sandbox
    )


@pytest.mark.parametrize("style", NEEDED)
def test_what_a_part_needs_is_run(squares, graded, style):
    assert graded(squares, NEEDED[style]).status == "passed"


@pytest.mark.parametrize("style", TESTS)
def test_own_tests_change_nothing(squares, graded, style):
    assert graded(squares, TESTS[style]).status == "passed"


@pytest.mark.parametrize(
    ("replacement", "answer"),
    [
        ("it = iter(['1'])\ninput = lambda vraag='': next(it)", "7"),
        ("rij = ['1']\ndef input(vraag): return rij.pop()", "7"),
        ("def nep(*args): return '1'\ninput = nep", "7"),
        (MAIN + "  def input(vraag): return '1'", "7"),
        ("def input(vraag=''):\n  print(vraag)\n  return '1'", "7"),
        ("from unittest.mock import Mock\ninput = Mock(return_value='1')", "7"),
        ("import sys\ndef input(vraag): return sys.stdin.readline().strip() * 2", "77"),
        ("def input(vraag):\n  import builtins\n  return builtins.input() * 2", "77"),
        ("echt = input\ninput = lambda vraag: echt() * 2", "77"),
    ],
)
def test_a_replacement_for_input_is_a_test_unless_it_reads_the_input(suite_of, graded, replacement, answer):
    suite = suite_of(f"functions:\n  f:\n    cases: [{{call: f(), stdin: '7', returns: '{answer}'}}]")
    assert graded(suite, f"def f(): return int(input('?'))\n{replacement}\nprint(f())").status == "passed"


@pytest.mark.parametrize(
    "source",
    [
        "P = 2\n" + POWER + "P = 3",
        "P = 3\nP = 2\nP = 3\n" + POWER + "print(f(2))",
        "def f(n): return n * n\nprint(f(2))\ndef f(n): return n\nprint(f(2))",
        "def f(n): return n * n\nprint(f(2))\nf = lambda n: n\nprint(f(2))",
        "def f(n): return sum([n] * n)\ndef sum(rij): return 0\nprint(f(2))",
        "k = 0\ndef f(n):\n  global k\n  k += 1\n  return n * n * (k > 1)\nf(1)\nprint(f(1))",
    ],
)
def test_no_boundary_mends_a_wrong_file(squares, graded, source):
    assert graded(squares, source).status == "failed"


def test_a_right_part_does_not_give_way_to_one_whose_variable_it_took(suite_of, graded):
    suite = suite_of(ANSWER + "  g:\n    cases: [{call: g(2), returns: '8'}]")
    source = "P = 2\n" + POWER + "P = 3\ndef g(n): return n ** P\nprint(f(2), g(2))"
    assert [part.status for part in graded(suite, source).parts] == ["failed", "passed"]


def test_one_part_may_prepare_for_another(suite_of, graded):
    suite = suite_of(ANSWER + "  vul:\n    cases: [{call: vul(), returns: 'True'}]")
    assert (
        graded(suite, "T = {}\n" + LOOKUP + "def vul(): return not T.update({3: 9, 4: 16})\nvul()").status == "passed"
    )


@pytest.mark.parametrize(
    ("rest", "status"),
    [
        ("for i in range(5, 9):\n  ok = f(3)\n  if ok: T.append(i * i)", "passed"),
        (MAIN + "  for i in range(5, 9): T.append(i * i)", "passed"),
        ("T += [25]\ndef test():\n  global T\n  T = T[:5]\n  f(3)\ntest()", "passed"),
        ("print(f(3))\nT += [25]", "failed"),
    ],
)
def test_hidden_cases_do_not_choose_the_boundary(suite_of, graded, rest, status):
    suite = suite_of(ANSWER + "    hidden: [{call: f(5), returns: '25'}]")
    assert graded(suite, "T = [0, 1, 4, 9, 16]\n" + LOOKUP + rest).status == status


def test_another_file_gets_its_boundary_too(squares, sandbox):
    submission = Submission("hoofd.py", b"from hulp import f", {"hulp": f"P = 2\n{POWER}P = 3\nf(1)".encode()})
    assert grade(squares, submission, sandbox).status == "passed"


def test_a_wrong_part_is_scored_and_mended_without_the_tests_too(suite_of, sandbox):
    suite = suite_of(ANSWER + "      >>> f(5)\n      25\n      >>> f(6)\n      36\n")
    source = "P = 2\ndef f(n):\n    return n ** P if n < 6 else n * P\nP = 3\nprint(f(2))"
    [part] = grade(suite, Submission("a.py", source.encode()), sandbox).parts
    assert (part.passed, [each.line for each in part.findings if each.code == "line-hint"]) == (3, [3])


def test_own_tests_still_get_their_remarks(squares, graded):
    result = graded(squares, "def f(n): return n * n\nprint(f(onbekend))\nx = input()\n" + MAIN + "  input()")
    assert {(each.code, each.line, each.remark) for each in result.findings} == {
        ("top-level-error", 2, True),
        ("top-level-input", 3, True),
    }


def test_a_case_can_look_at_a_variable(suite_of, graded):
    suite = suite_of(ANSWER + "      >>> uitkomst\n      25\n")
    assert graded(suite, "def f(n): return n * n\nvijf = 5\nuitkomst = f(vijf)").status == "passed"


TICKETS = """
classes:
  Ticket:
    cases: |
      >>> a = Ticket()
      >>> b = Ticket()
      >>> a.nummer, b.nummer
      (1, 2)
      >>> Ticket().nummer
      1
    hidden: |
      >>> Ticket().nummer
      1
"""
TICKET = "class Ticket:\n  n = 0\n  def __init__(self):\n    Ticket.n += 1\n    self.nummer = Ticket.n\n"


@pytest.mark.parametrize(
    "source",
    [
        TICKET,
        TICKET + "a = Ticket()\nb = Ticket()\nprint(a.nummer)",
        TICKET + "Ticket.n = 99\nprint(Ticket().nummer)",
        TICKET + "class Vip(Ticket): pass\nv = Vip()",
        TICKET + "  @classmethod\n  def maak(cls): return cls()\nTicket.maak()",
        TICKET.replace("  n = 0\n", "") + "Ticket.n = 0\nt = Ticket()\nTicket.n = 50",
        "from itertools import *\nc = count(1)\nclass Ticket:\n  def __init__(self): self.nummer = next(c)\nTicket()",
        "alle = []\nclass Ticket:\n  def __init__(self):\n    alle.append(self)\n    self.nummer = len(alle)\n"
        "alle.append(Ticket())",
    ],
)
def test_each_case_of_a_class_starts_from_the_loaded_state(suite_of, graded, source):
    assert graded(suite_of(TICKETS, TICKET), source).status == "passed"


BAG = """
classes:
  Tas:
    cases: |
      >>> t = Tas()
      >>> t.steek(1)
      >>> t.inhoud()
      >>> u = Tas()
      >>> u.nummer
"""
OWN_LIST = """
class Tas:
  n = 0
  def __init__(self, rij=None):
    self.rij = rij or []
    self.nummer = Tas.n = Tas.n + 1
  def steek(self, x): self.rij.append(x)
  def inhoud(self): return self.rij
"""


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (OWN_LIST.replace("    self.rij = rij or []\n", "").replace("n = 0", "n = 0\n  rij = []"), "class-shared"),
        (OWN_LIST.replace("None", "[]").replace(" or []", ""), "default-shared"),
    ],
)
def test_objects_that_share_a_list_fail_though_no_case_makes_two(suite_of, graded, source, cause):
    suite = suite_of(BAG, OWN_LIST)
    assert graded(suite, OWN_LIST + "Tas().steek(2)").status == "passed"
    [part] = graded(suite, source).parts
    assert [(case.status, case.actual) for case in part.cases] == [("failed", "[1, 1]"), ("passed", "1")]
    assert (part.findings[0].code, part.findings[0].cause) == ("keeps-state", cause)


def test_a_case_that_only_looks_finds_what_another_left(suite_of, graded):
    suite = suite_of(BAG.replace("t.inhoud()", "1 in t.inhoud()") + "      >>> Tas().inhoud()\n", OWN_LIST)
    [part] = graded(suite, OWN_LIST.replace("None", "[]").replace(" or []", "")).parts
    assert [case.actual for case in part.cases if case.status == "failed"] == ["[1]"]


def test_a_mistake_in_the_longest_case_costs_no_other(suite_of, graded):
    suite = suite_of(BAG + "      >>> Tas().inhoud()\n", OWN_LIST)
    [part] = graded(suite, OWN_LIST.replace("append(x)", "append(-x)")).parts
    assert [case.status for case in part.cases] == ["failed", "passed", "passed"]


@pytest.mark.parametrize("register", ["leden = {}\nclass Lid:\n  alle = leden\n", "class Lid:\n  alle = {}\n"])
def test_a_register_need_not_treat_a_second_time_as_the_reference_does(session_suite, misjudged, register):
    count = "  def aantal(self): return len(self.alle)"
    reference = register + "  def __init__(self, naam): self.alle[naam] = self\n" + count
    right = "class Lid:\n  alle = []\n  def __init__(self, naam): self.alle.append(naam)\n" + count
    assert misjudged(session_suite(">>> Lid('An').aantal()", reference, name="Lid"), [right]) == []


def test_a_case_may_use_up_a_variable_of_setup(session_suite, misjudged):
    right = "class Stapel:\n  def __init__(self, rij): self.rij = rij\n  def trek(self): return self.rij.pop()"
    reference = right.replace("= rij", "= list(rij)")
    suite = session_suite(">>> Stapel(kaarten).trek()", reference, name="Stapel", head="setup: kaarten = [1, 2]")
    assert misjudged(suite, [right]) == []


def test_no_case_of_a_class_passes_by_what_an_earlier_one_left(suite_of, graded):
    suite = suite_of(
        "classes:\n  Ticket:\n    cases: |\n      >>> Ticket().nummer\n      1\n      >>> Ticket().nummer\n      1"
    )
    assert graded(suite, TICKET.replace("n = 0", "n = -1")).parts[0].passed == 0


@pytest.mark.parametrize(
    ("setup", "call", "source"),
    [
        ("x = 3", "f(x)", "x = 2\ndef f(n): return n ** x"),
        ("x = 3", "f(x)", "def x(): pass\ndef f(n): return n * n"),
        ("import math", "f(math.floor(3.5))", "def f(n): return n * n\nfrom math import floor as math"),
        ("x = 0", "_ = f(3)\n      >>> x", "def f(n):\n  global x\n  x = n * n"),
        ("class P: pass", "f(P())", "class P: pass\ndef f(p): return 9 * isinstance(p, P)"),
        ("class P: pass", "f(P())", "class P:\n  'Een punt.'\ndef f(p): return 9 * isinstance(p, P)"),
        ("class P: pass", "f(3)", "class P:\n  n = 9\ndef f(p): return P.n"),
        ("x = []", "_ = f(9)\n      >>> x[0]", "x = []\ndef f(n): x.append(n)"),
        ("def twee(g): return g(P)", "twee(f)", "P = 3\ndef f(n): return n * n"),
        ("def f(n): pass", "f(3)", "def f(n): return n * n"),
        ("P = 2", "f(3)", POWER + MAIN + "  P = 3"),
    ],
)
def test_a_name_from_setup_means_what_setup_made_it(suite_of, graded, setup, call, source):
    suite = suite_of(f"setup: '{setup}'\nfunctions:\n  f:\n    cases: |\n      >>> {call}\n      9\n")
    assert graded(suite, source).status == "passed"


SUM = "print(int(input()) + 1)\n"


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (SUM + "input('Druk op enter')", "passed"),
        (SUM + "einde = input('Druk op enter')", "passed"),
        (SUM + "input(\n  'Druk op enter'\n)\nexit()", "passed"),
        ("try:\n  " + SUM + "  input()\nexcept Exception:\n  print('fout')", "passed"),
        ("while True:\n  " + SUM + "  input('Enter')\n  break", "passed"),
        ("n = 1\nwhile True:\n  try: input()\n  except EOFError: break\n  n += 1\nprint(n)", "passed"),
        ("x = input()\nprint(int(x) + 1)\nx = input('Enter')", "passed"),
        (SUM + "x = input()\nprint('Dag', x)", "failed"),
        (SUM + "print(input('Enter'))", "passed"),
        (SUM + "exit(input('Enter'))", "passed"),
        ("def main():\n  " + SUM + "  if input('Nog eens?') == 'j': main()\nmain()", "passed"),
        ("def lees(): return input()\ntry:\n  while True: print(int(lees()) + 1)\nexcept EOFError: pass", "passed"),
        ("while True:\n  " + SUM, "failed"),
        (SUM + "str(input('Enter'))", "passed"),
        ("a = int(input())\nb = input()\nprint(a + 1)", "failed"),
        (SUM + "int(input())", "failed"),
        (SUM + "input()\ninput()", "failed"),
        ("input('Druk op enter om te starten')\n" + SUM, "failed"),
    ],
)
def test_a_program_may_end_by_waiting_for_enter(suite_of, graded, source, status):
    suite = suite_of("program:\n  compare: {prompts: compare}\n  cases: [{stdin: '1', stdout: '2'}]")
    assert graded(suite, source).status == status


@pytest.mark.parametrize(
    ("source", "status"),
    [
        (SUM + "time.sleep(30)", "passed"),
        ("from time import sleep\nfor _ in range(9): sleep(1)\n" + SUM, "passed"),
        ("start = time.monotonic()\ntime.sleep(0.01)\nprint(1 + (time.monotonic() > start + 0.005))", "passed"),
        (SUM + "time.sleep(30)  # Wait 1 time(s) for the thread, now (or today (soon)).", "passed"),
        (SUM + "time.sleep('3')", "failed"),
        (SUM + "for _ in range(3): time.sleep(30)", "failed"),
    ],
)
def test_a_program_may_pause(suite_of, graded, source, status):
    suite = suite_of("program:\n  cases: [{stdin: '1', stdout: '2'}]")
    assert graded(suite, "import time\n" + source).status == status


COUNTDOWN = "from time import sleep\ndef f(n):\n    if n:\n        print(n)\n        sleep({})\n        f(n - 1)".format


def test_a_call_that_has_printed_may_pause_for_a_minute(session_suite, misjudged):
    suite = session_suite(">>> f(2)\n>>> f(3)", COUNTDOWN(15), keys="require: [recursion]")
    assert misjudged(suite, [COUNTDOWN(20), COUNTDOWN(0)], [COUNTDOWN(30)]) == []


def test_a_call_that_has_asked_may_pause(suite_of, misjudged):
    suite = suite_of("functions:\n  f:\n    cases: [{call: f(), stdin: '1', returns: 1}]")
    source = "import time\ndef f():\n    n = int(input('Getal? '))\n    time.sleep(30)\n    return n"
    assert misjudged(suite, [source]) == []


def test_a_countdown_without_an_end_is_stopped(session_suite, graded):
    source = "import time\ndef f(n):\n    for _ in range(99):\n        print(n)\n        time.sleep(5)"
    [part] = graded(session_suite(">>> f(1)\n1"), source).parts
    assert part.cases[0].stop == "time-limit"


def test_a_case_that_reads_a_clock_gets_real_pauses(session_suite, misjudged):
    session = ">>> start = monotonic()\n>>> f(1)\n1\n>>> monotonic() - start > 0.01\nTrue"
    suite = session_suite(session, COUNTDOWN(0.02), head="setup: from time import monotonic")
    assert misjudged(suite, [COUNTDOWN(0.03)]) == []


def test_the_exercises_own_sleep_is_left_in_place(suite_of, misjudged):
    suite = suite_of("setup: import time; time.sleep = print\nprogram:\n  cases: [{stdout: '5'}]")
    assert misjudged(suite, ["import time\ntime.sleep(5)"], ["import time\ntime.sleep(4)"]) == []


@pytest.mark.parametrize("rest", ["print(int(x))", "print('Dag', x)", "input(x)"])
def test_an_answer_that_is_used_is_missed_on_its_own_line(suite_of, graded, rest):
    suite = suite_of("program:\n  cases: [{stdin: '1', stdout: '2'}]")
    [part] = graded(suite, SUM + "x = input()\n" + rest).parts
    assert (part.cases[0].actual, part.cases[0].printed) == ("EOFError: EOF when reading a line", "2\n")
    assert part.findings[0].line == 2


@pytest.mark.parametrize(
    "result",
    ["isinstance(n, (float, int)) * n * n", "(type(n) == int) * n * n", "[*map(int, [n * n])][0]"],
)
@pytest.mark.parametrize("test", ["", "print(f(int))"])
def test_a_tests_variable_does_not_replace_a_built_in_that_the_part_applies(suite_of, graded, result, test):
    assert graded(suite_of(ANSWER), f"def f(n): return {result}\nint = 3\n{test}").status == "passed"


@pytest.mark.parametrize(
    "source",
    [
        "def f(n): return kwadraat(n)\nkwadraat = kwadraat(3)",
        "from math import *\ndef f(n): return prod([n, n])\nprod = prod([1, 2])",
        "from math import prod\ndef f(n): return prod([n, n])\nprod = prod([1, 2])",
        "P = 2\n" + POWER + "for P in range(5): print(f(2))",
        "def f(n):\n  global i\n  i = n\n  return i * i\nfor i in range(3): f(i)",
        "def f(n):\n  global i\n  i = n\n  return i * i\nfor k in range(3): i = f(k)",
        "P = 2\n" + POWER + "for k in range(5):\n  P = k\n  print(f(2))",
        "n = 0\ndef f(x):\n  global n\n  n += 1\n  return x * x\nfor k in range(3):\n  n = 0\n  f(k)\n  print(n)",
        "T = []\ndef f(n): return T.append(n) or n * n\nfor k in range(3):\n  T.clear()\n  f(k)",
    ],
)
def test_a_tests_variable_may_share_a_name_with_what_the_part_uses(suite_of, graded, source):
    suite = suite_of("setup: 'def kwadraat(n): return n * n'\nforbid: [for]\n" + ANSWER)
    assert graded(suite, source).status == "passed"


BANK = "classes:\n  Rekening:\n    file: bank.py\n    forbid: [sorted]\n    cases: |\n      >>> Rekening().n\n      1\n"
ACCOUNT = (
    "class Rekening:\n  aantal = 0\n  def __init__(self):\n    Rekening.aantal += 1\n    self.n = Rekening.aantal\n"
)


@pytest.mark.parametrize(
    ("main", "other", "statuses"),
    [
        ("def f(n): return n * n", ACCOUNT + "r = Rekening()\ninput()", ["passed", "passed"]),
        (
            "from bank import *\ndef f(n): return n ** P\nr = Rekening()",
            ACCOUNT + "P = 2\nr = Rekening()",
            ["passed"] * 2,
        ),
        ("def f(n): return n * n\n" + ACCOUNT, "x = 1", ["passed", "failed"]),
        ("def f(n): return n * n", "from hoofd import f\n" + ACCOUNT.replace("= 0", "= f(0)"), ["passed", "passed"]),
        ("def f(n): return n * n", ACCOUNT + "    sorted([])", ["passed", "failed"]),
        ("def f(n): return n * n", "class Rekening(:", ["passed", "failed"]),
        ("def f(n): return n * n", "import os\nclass Rekening(os.abort()): pass", ["passed", "failed"]),
        ("def f(n): return n * n\n" + ACCOUNT, None, ["passed", "passed"]),
    ],
)
def test_a_part_can_live_in_a_named_file(suite_of, sandbox, main, other, statuses):
    submission = Submission("hoofd.py", main.encode(), {"bank": other.encode()} if other else {})
    assert [part.status for part in grade(suite_of(ANSWER + BANK), submission, sandbox).parts] == statuses


def test_the_program_can_live_in_a_named_file(suite_of, sandbox):
    suite = suite_of(ANSWER + "program:\n  file: menu.py\n  require: [f]\n  cases: [{stdin: '5', stdout: '25'}]")
    menu = b"from reken import f\nif __name__ == '__main__': print(f(int(input())))"
    submission = Submission("reken.py", b"def f(n): return n * n", {"menu": menu})
    assert grade(suite, submission, sandbox).status == "passed"


@pytest.mark.parametrize("start", ["", "from IPython.display import display\\n"])
def test_a_notebook_may_call_display(suite_of, graded, start):
    notebook = '{"cells": [{"cell_type": "code", "source": "' + start + 'display(int(input()) + 1)"}]}'
    suite = suite_of("program:\n  cases: [{stdin: '1', stdout: '2'}]")
    assert graded(suite, notebook).status == "passed"
    assert graded(suite, "display(2)").status == "failed"


def test_a_library_that_a_function_imports_is_loaded_beforehand(suite_of, graded):
    pytest.importorskip("numpy")
    source = "import sys\ndef f(n):\n  al = 'numpy.fft' in sys.modules\n  from numpy import fft\n  return n * n * al"
    assert graded(suite_of("libraries: [numpy]\n" + ANSWER), source).status == "passed"


@pytest.mark.parametrize("change", ["gezien.append(1)", "gezien = [1]", "for i in [1]: gezien.append(i)"])
def test_the_main_guard_does_not_fill_what_the_parts_keep_themselves(squares, graded, change):
    source = "gezien = []\ndef f(n):\n  gezien.append(n)\n  return n * n * (gezien[0] == 3)\n" + MAIN + f"  {change}"
    assert graded(squares, source).status == "passed"


def test_an_object_of_an_earlier_case_does_not_print_in_a_later_one(sandbox):
    source = "class K:\n  def __init__(self): self.ik = self\n  def __del__(self): print('weg')"
    trials = [Trial((Step(step),), fresh=True) for step in ("K() and 1", "__import__('gc').collect()")]
    with sandbox.open(Program(source)) as session:
        assert [seen.output for (seen,) in session.run(trials, 5)] == ["", ""]
