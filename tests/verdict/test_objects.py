"""Results that are no plain value: objects without a `repr`, iterators, and a library's containers."""

import pytest

from grader.model.errors import ExerciseError


def vector(init, plus, more=""):
    return f"class V:\n    def __init__(s, x, y): {init}\n    def plus(s, o): return {plus}\n{more}"


FORMS = [
    ("s.x, s.y = x, y", "s.x + o.x", "s.y + o.y"),
    ("s.y, s.x = y, x", "s.x + o.x", "s.y + o.y"),
    ("s._x, s._y = x, y", "s._x + o._x", "s._y + o._y"),
    ("s.__x, s.__y = x, y", "s.__x + o.__x", "s.__y + o.__y"),
    ("s.a, s.b = float(x), float(y)", "s.a + o.a", "s.b + o.b"),
    ("s.a, s.b, s.naam = x, y, 'v'", "s.a + o.a", "s.b + o.b"),
    ("s.hoog, s.ver = y, x", "s.ver + o.ver", "s.hoog + o.hoog"),
    ("\n        s.hoog = int(y)\n        s.ver = int(x)", "s.ver + o.ver", "s.hoog + o.hoog"),
    ("s._c = [x, y]", "s._c[0] + o._c[0]", "s._c[1] + o._c[1]"),
]


@pytest.mark.parametrize("reference", [FORMS[0], FORMS[2], ("s.x, s.y, s._memo = x, y, {}", *FORMS[0][1:])])
def test_an_object_counts_by_what_it_holds_however_that_is_named(session_suite, misjudged, reference):
    init, x, y = reference
    suite = session_suite(">>> V(1, 2).plus(V(3, 4))", vector(init, f"V({x}, {y})"), name="V")
    right = [vector(init, f"V({x}, {y})") for init, x, y in FORMS]
    right += [right[0] + "    __slots__ = 'x', 'y'", right[0] + "    def __repr__(s): return 'anders'"]
    wrong = [vector(init, result) for init, x, y in FORMS for result in (f"V({y}, {x})", f"V({x}, 0)")]
    wrong += [vector("pass", "s"), vector(FORMS[0][0], "(4, 6)")]
    assert misjudged(suite, right, wrong) == []


def test_a_public_attribute_needs_a_counterpart(session_suite, misjudged):
    suite = session_suite(">>> V(1, 2).plus(V(3, 4))", vector(FORMS[0][0], "V(4, 6)"), name="V")
    assert misjudged(suite, wrong=[vector("s.x = x", "V(4, 6)")]) == []


def test_a_wrong_object_is_shown_with_its_attributes(session_suite, graded):
    suite = session_suite(">>> V(1, 2).plus(V(3, 4))", vector(FORMS[0][0], "V(4, 6)"), name="V")
    [case] = graded(suite, vector(FORMS[0][0], "s")).parts[0].cases
    assert (case.expected, case.actual) == ("<V: x=4, y=6>", "<V: x=1, y=2>")


STACK = """
class S:
    def __init__(s): s.items = []
    def push(s, x): s.items.append(x); return s
    def top(s): return s.items[-1]
    def copy(s): t = S(); t.items = s.items[:]; return t
"""
LINKED = """
class Knoop:
    def __init__(s, x, onder): s.onder, s.x = onder, x
class S:
    def __init__(s): s.kop = None
    def push(s, x): s.kop = Knoop(x, s.kop); return s
    def top(s): return s.kop.x
    def copy(s): t = S(); t.kop = s.kop; return t
"""


def test_making_or_chaining_asks_nothing_of_how_an_object_is_built(session_suite, misjudged):
    suite = session_suite(">>> S()\n>>> s = S()\n>>> s.push(1)\n>>> s.push(2)\n>>> s.top()", STACK, name="S")
    other = STACK.replace("[]", "{}").replace("items.append(x)", "items['top'] = x").replace("-1", "'top'")
    assert misjudged(suite, [LINKED, other], [STACK.replace("; return s\n", "\n")]) == []


def test_a_new_object_is_wrong_by_a_public_attribute_that_both_have(session_suite, misjudged):
    suite = session_suite(">>> V(1, 2)", vector(FORMS[0][0], "0"), name="V")
    assert misjudged(suite, [vector("s.r = 5", "0")], [vector("s.x, s.y = y, x", "0")]) == []


def test_a_helper_class_may_have_any_name(session_suite, misjudged):
    suite = session_suite(">>> S().push(1).push(2).copy()", LINKED, name="S")
    as_list = "class S(list):\n    def push(s, x): return S([*s, x])\n    def copy(s): return s"
    right = [LINKED.replace("Knoop", "Node").replace("onder", "next"), STACK, as_list]
    assert misjudged(suite, right, [LINKED.replace("t.kop = s.kop", "t.kop = s.kop.onder")]) == []


def test_the_class_of_a_held_object_counts_where_the_exercise_names_it(suite_of, misjudged):
    source = "class A: pass\nclass B: pass\nclass Doos:\n    def __init__(s, x): s.x = x\ndef f(): return Doos(A())"
    suite = suite_of("aliases: {A: []}\nfunctions: {f: {cases: '>>> f()'}}", source)
    assert misjudged(suite, [source], [source.replace("(A())", "(B())"), source.replace("Doos", "Kist")]) == []


def test_objects_that_point_at_each_other(session_suite, misjudged):
    source = "class K: pass\ndef f():\n    a, b = K(), K()\n    a.n, a.buur, b.n, b.buur = 1, b, 2, a\n    return a"
    assert misjudged(session_suite(">>> f()", source), [source], [source.replace("2, a", "3, a")]) == []


DATACLASS = "from dataclasses import dataclass\n@dataclass\nclass V:\n    x: int\n    y: int\n"
DATACLASS += "    def plus(s, o): return V(s.x + o.x, s.y + o.y)"


def test_the_text_of_a_dataclass_is_asked_only_where_a_case_shows_it(session_suite, misjudged):
    plain, call = vector(FORMS[0][0], "V(4, 6)"), ">>> V(1, 2).plus(V(3, 4))"
    assert misjudged(session_suite(call, DATACLASS, name="V"), [plain], [plain.replace("6", "5")]) == []
    suite = session_suite(call + "\nV(x=4, y=6)", DATACLASS, name="V", keys="aliases: [Vec]")
    assert misjudged(suite, [DATACLASS, DATACLASS.replace("V", "Vec")], [plain]) == []


def test_a_named_tuple_can_be_the_class_that_is_asked_for(session_suite, misjudged):
    shown = "    def __repr__(s): return f'V({s.x}, {s.y})'"
    suite = session_suite(">>> V(1, 2).plus(V(3, 4))", vector(FORMS[0][0], "V(4, 6)", shown), name="V")
    named = "import collections\nclass V(collections.namedtuple('V', 'x y')):\n    def plus(s, o): return V(4, 6)\n"
    assert misjudged(suite, [named + shown], [named, named.replace("V(4, 6)", "(4, 6)") + shown]) == []
    suite = session_suite(">>> V(1, 2).plus(V(3, 4))", vector("pass", "(4, 6)"), name="V")
    assert misjudged(suite, [named]) == []


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return lambda: 1", "any other would pass"),
        ("k = K(); k.all = list(range(10**5)); return k", "too large"),
    ],
)
def test_a_result_that_cannot_be_decided_is_a_fault_of_the_exercise(session_suite, body, said):
    with pytest.raises(ExerciseError, match=said):
        session_suite(">>> K().m()", f"class K:\n    def m(s): {body}", name="K")


COUNTER = """
class Teller:
    n = -2
    def __next__(s):
        s.n += 2
        if s.n > 4: raise StopIteration
        return s.n
def f(): return Teller()
"""


def test_an_iterator_counts_by_its_items(session_suite, misjudged):
    suite = session_suite(">>> f()\n<generator object f at 0x7f3a>", "def f(): yield from (0, 2, 4)")
    right = [f"def f(): return {it}" for it in ("iter([0, 2, 4])", "map(abs, (0, -2, 4))", "reversed((4, 2, 0))")]
    wrong = ["def f(): yield from (0, 2)", "def f(): yield 1 / 0", "def f(): return [0, 2, 4]"]
    wrong += ["import itertools\ndef f(): return itertools.count(0, 2)", COUNTER.replace("4", "6")]
    assert misjudged(suite, [*right, COUNTER], wrong) == []


def test_an_endless_iterator_counts_by_its_start(session_suite, misjudged):
    source = "def f():\n    n = 0\n    while True:\n        yield n\n        n += 1"
    wrong = [source.replace("True", "n < 1000"), source.replace("yield n", "yield n % 999")]
    assert misjudged(session_suite(">>> f()", source), ["import itertools\nf = itertools.count"], wrong) == []


def test_looking_at_an_iterator_leaves_it_whole_for_the_next_step(session_suite, misjudged):
    source = "def f(): yield from (1, 2)"
    assert misjudged(session_suite(">>> g = f()\n>>> g\n>>> next(g)\n1", source), [source]) == []
    reference = "class L:\n    def __iter__(s): return iter([1])"
    own = "class L:\n    n = 0\n    def __iter__(s): return s\n    def __next__(s):\n"
    own += "        s.n += 1\n        if s.n > 1: raise StopIteration\n        return 1"
    suite = session_suite(">>> l = L()\n>>> iter(l)\n>>> list(l)\n[1]", reference, name="L")
    assert misjudged(suite, [own], [own.replace("return 1", "return 2")]) == []


@pytest.mark.parametrize("with_reference", [True, False])
@pytest.mark.parametrize(
    ("view", "text"), [("keys", "dict_keys(['a', 'b'])"), ("items", "dict_items([('a', 1), ('b', 2)])")]
)
def test_the_views_of_a_dict_have_no_order(session_suite, misjudged, with_reference, view, text):
    suite = session_suite(f">>> f().{view}()\n{text}", "def f(): return dict(a=1, b=2)" if with_reference else None)
    assert misjudged(suite, ["def f(): return dict(b=2, a=1)"], ["def f(): return dict(a=1, c=2)"]) == []


def test_a_deque_counts_by_its_items(session_suite, misjudged):
    source = (
        "from collections import deque\nclass K:\n    def __init__(s, n): s.n = n\ndef f(): return deque([K(1), K(2)])"
    )
    assert misjudged(session_suite(">>> f()", source), [source], [source.replace("K(1), K(2)", "K(2), K(1)")]) == []


def test_a_checker_sees_what_an_object_holds(suite_of, misjudged):
    checks = "def ok(case): return [thing.n for thing in case.actual] in ([1, 2], [2, 1])"
    source = "class K:\n    def __init__(s, n): s.n = n\ndef f(): yield from (K(1), K(2))"
    suite = suite_of("functions: {f: {check: 'checks.py:ok', cases: '>>> f()'}}", source, checks=checks)
    assert misjudged(suite, [source.replace("K(1), K(2)", "K(2), K(1)")], [source.replace("K(1)", "K(3)")]) == []


MINUTES = "class T:\n    def __init__(s, m): s._m = m\n    def plus(s, m): return T(s._m + m)\n"
PROPERTIES = "    uur = property(lambda s: s._m // 60)\n    minuut = property(lambda s: s._m % 60)\n"
CLOCK = "class T:\n    def __init__(s, m): s.uur, s.minuut = divmod(m, 60)\n    def plus(s, m): return T(130)"


def test_a_property_is_as_good_as_an_attribute(session_suite, misjudged):
    right = [MINUTES + PROPERTIES, CLOCK]
    wrong = [MINUTES.replace("+ m", "- m") + PROPERTIES, CLOCK.replace("130", "131")]
    for reference in right:
        assert misjudged(session_suite(">>> T(70).plus(60)", reference, name="T"), right, wrong) == []


def test_private_attributes_in_another_form_give_no_grade(session_suite, graded):
    suite = session_suite(">>> T(70).plus(60)", MINUTES, name="T")
    result = graded(suite, CLOCK)
    assert (result.status, "public attribute" in result.findings[0].fields["reason"]) == ("not-graded", True)
    assert graded(suite, MINUTES.replace("_m", "totaal").replace("+ m", "- m")).status == "failed"


def test_a_range_counts_by_its_numbers(session_suite, misjudged):
    suite = session_suite(">>> f()\nrange(0, 5, 2)", "def f(): return range(0, 5, 2)")
    assert misjudged(suite, ["def f(): return range(0, 6, 2)"], ["def f(): return range(0, 7, 2)"]) == []


def test_a_step_that_names_a_variable_looks_at_all_it_holds(session_suite, misjudged):
    suite = session_suite(">>> t = T(70).plus(60)\n>>> t\n>>> bool(t)", MINUTES, name="T")
    assert misjudged(suite, [MINUTES], [MINUTES.replace("+ m", "- m")]) == []


def test_a_function_in_the_middle_of_a_case_may_have_any_name(session_suite, misjudged):
    suite = session_suite(">>> g = f(2)\n>>> g\n>>> g(3)", "def f(n): return lambda x: n * x")
    assert misjudged(suite, ["def f(n): return n.__mul__"], ["def f(n): return n.__add__"]) == []


def test_a_private_flag_may_have_the_opposite_sense_under_another_name(session_suite, misjudged):
    book = ("class Boek:\n  def __init__(self, t): self.titel = {}; self.{}\ndef f(t): return Boek(t)").format
    suite = session_suite(">>> f('Max')", book("t", "_uit = False"))
    right = [book("t", "aanwezig = True"), book("t", "status = 'aanwezig'")]
    assert not misjudged(suite, right, [book("t", "uit = True"), book("t[0]", "aanwezig = True")])


def test_an_object_that_needs_no_repr_is_not_asked_for_one(session_suite, graded):
    point = "class P:\n  def __init__(self, x): self.x = x\ndef f(x): return P({})".format
    [part] = graded(session_suite(">>> f(1)", point("x")), point("-x")).parts
    assert part.status == "failed"
    assert "missing-function" not in [finding.code for finding in part.findings]


@pytest.mark.parametrize("text", ["", "  def __repr__(self): return f'K{self.n}'\n"])
def test_a_class_that_no_case_names_may_be_a_named_tuple(session_suite, misjudged, text):
    reference = "class Kaart:\n  def __init__(self, n): self.n = n\n" + text + "def f(n): return [Kaart(n)]"
    source = "import typing\nclass Kaart(typing.NamedTuple):\n  n: int\n" + text + "def f(n): return [Kaart(n)]"
    assert not misjudged(session_suite(">>> f(1)", reference), [source], [source.replace("(n)]", "(-n)]")])
    assert not misjudged(session_suite(">>> f(1)\n[(1,)]"), [source])


def test_abbreviations_pair_attributes_that_were_made_in_another_order(session_suite, misjudged):
    shape = "class R:\n  def __init__(self, b, h): {}\ndef f(b, h): return R(b, h)".format
    suite = session_suite(">>> f(2, 3)", shape("self._b, self._h = b, h"))
    right, wrong = shape("self.hoogte, self.breedte = h, b"), shape("self.breedte, self.hoogte = h, b")
    assert not misjudged(suite, [right], [wrong])
