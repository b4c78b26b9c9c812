import ast
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented_programs import program

from grader.similarity.fragments import Fragments
from grader.similarity.mending import tree_of
from grader.similarity.normal import Normal
from grader.similarity.profile import profile
from grader.similarity.surface import Kind


def shape(text):
    return set(Fragments(Normal(tree_of(text)).statements).hashes)


def of_body(body):
    return shape("def f(a, b):\n" + textwrap.indent(body, "    "))


@pytest.mark.parametrize(
    "bodies",
    [
        ("return a > b", "return b < a", "return not a <= b"),
        ("return a[0] + b[1]", "return b[1] + a[0]", "c = a[0]\nd = b[1] + c\nreturn d"),
        ("a += 2\nreturn a", "a = a + 2\nreturn a", "unused = 3\na += 2\npass\nif False:\n  print(a)\nreturn a\nb()"),
        ("if a:\n  return 1\nreturn 2", "if not a:\n  return 2\nelse:\n  return 1", "return 1 if len(a) > 0 else 2"),
        ("if a and b:\n  print(a)", "if a:\n  if b:\n    print(a)", "if not (not a or not b):\n  print(a)"),
        (
            "return f'{a} en {b}'",
            "return '{} of {}'.format(a, b)",
            "return '%s %s' % (a, b)",
            "return str(a) + '-' + b",
        ),
        (
            "for x in a:\n  print(x)",
            "for i in range(len(a)):\n  print(a[i])",
            "for i, x in enumerate(a):\n  print(a[i])",
            "c = list(a)\ni = 0\nwhile i < len(c):\n  x = c[i]\n  print(x)\n  i += 1",
        ),
        (
            "c = a[0]\nreturn c + b",
            "if 1 == 1:\n  c = a[0]\n  if not False:\n    return c + b\nelse:\n  print(a)",
            "c = a[0]\nc = c\nb += 0\nassert 2 > 1\nd = 0\nd = d + 1\nreturn c + b",
            "c = a[0]\nif a and 0 > 1:\n  c = None\nfor i in range(0):\n  print(c)\nreturn c + b",
        ),
        ("if a:\n  print(b)", "if a and True:\n  print(b)", "if False or a:\n  print(b)"),
        (
            "for i in range(b):\n  print(i)",
            "i = 0\nwhile i != b:\n  print(i)\n  i += 1",
            "i = 0\nwhile i <= b - 1:\n  print(i)\n  i += 1",
            "c = iter(range(b))\nwhile True:\n  try:\n    i = next(c)\n  except StopIteration:\n    break\n  print(i)",
        ),
        (
            "for x in a:\n  print(x)",
            "for x in a[:]:\n  print(x)",
            "c = list(a)\nwhile len(c) > 0:\n  x = c.pop(0)\n  print(x)",
            "c = iter(a)\nwhile True:\n  x = next(c, None)\n  if x is None:\n    break\n  print(x)",
            "i = 0\nwhile True:\n  if i >= len(a):\n    break\n  print(a[i])\n  i = 1 + i",
            "try:\n  for x in tuple(a):\n    print(x)\nexcept Exception:\n  raise",
            "for _ in range(1):\n  for x in a:\n    print(x)",
            "debug = False\nfor x in a:\n  if debug:\n    print(a)\n  print(x)",
        ),
        (
            "for i in range(len(a)):\n  print(i, a[i])\nfor x in b:\n  print(x)",
            "c = list(range(len(a)))\nk = 0\nwhile k < len(c):\n  i = c[k]\n  k += 1\n  print(i, a[i])\n"
            "c = list(b)\nk = 0\nwhile k < len(c):\n  x = c[k]\n  k += 1\n  print(x)",
        ),
        (
            "for i in range(b, -1, -1):\n  print(i)",
            "i = b\nwhile i > -1:\n  print(i)\n  i -= 1",
            "i = b\nwhile i >= 0:\n  print(i)\n  i = i - 1",
        ),
        ("for i in range(0, b, 2):\n  print(i)", "i = 0\nwhile i < b:\n  print(i)\n  i += 2"),
        ("if a:\n  b.append(a)", "if bool(a) and 1 == 1:\n  b.extend([a])"),
        ("for i in range(1, b + 1):\n  print(i)", "i = 1\nwhile i <= b:\n  print(i)\n  i += 1"),
        ("for i in range(0, b):\n  print(i)", "i = 0\nwhile b > i:\n  print(i)\n  i = i + 1"),
        ("while a < b:\n  a *= 2", "while True:\n  if a >= b:\n    break\n  a *= 2"),
        (
            "return [x * 2 for x in a if x]",
            "c = []\nfor x in a:\n  if x:\n    c.append(x * 2)\nreturn c",
            "c = list()\nfor x in a:\n  if not x:\n    continue\n  c += [2 * x]\nreturn c",
        ),
    ],
)
def test_a_rewriting_leaves_the_shape(bodies):
    first, *others = map(of_body, bodies)
    assert first
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("return a < b", "return a <= b"),
        ("return a - b", "return b - a"),
        ("return max(a)", "return min(a)"),
        ("if a:\n  print(b)", "if not a:\n  print(b)"),
        ("for i in range(b):\n  print(i)", "i = 0\nwhile i > b:\n  print(i)\n  i += 1"),
        ("print(int(a))", "try:\n  print(int(a))\nexcept ValueError:\n  raise KeyError"),
        ("c = input()\nreturn a", "return a"),
    ],
)
def test_another_meaning_is_another_shape(one, other):
    assert of_body(one) != of_body(other)


@pytest.mark.parametrize("damage", ["print 'hallo'", "x = (", "if a = 3", "      else", "'''", "\0", "€ = $"])
def test_a_syntax_error_costs_only_its_own_lines(damage):
    lines = program(1).split("\n")
    broken = "\n".join([*lines[:2], f"    {damage}", *lines[2:]])
    assert len(shape(broken) & shape(program(1))) > 0.9 * len(shape(program(1)))
    assert [node.lineno for node in tree_of(broken).body][1:] == [n.lineno + 1 for n in ast.parse(program(1)).body[1:]]


def test_a_file_with_a_mistake_in_every_block_keeps_its_shape():
    assert shape(program(2).replace(":\n", "\n")) == shape(program(2))


@pytest.mark.parametrize(
    "text",
    [
        "x = " + "1 + " * 5000 + "1",
        "def f(a):\n" + "  if a == 1:\n    return a\n" * 2000,
        "a0 = input()\n" + "".join(f"a{i + 1} = a{i}[a{i}]\n" for i in range(300)) + "print(a300)",
        "a0 = input()\n" + "".join(f"a{i + 1} = abs(a{i})\n" for i in range(3000)) + "print(a3000)",
        "print(0x" + "f" * 20000 + ")",
        "(\n" * 3000,
        "print('" + "{" * 50000 + "')",
        "print('" + "'" * 2 + '"' + "'" * 50000,
        "def f(a):\n" + "".join("  " * depth + "  if a:\n" for depth in range(150)),
        "class A:\n  async def f(s, /, *a, b=[x for x in y], **k):\n    global z\n    async with a as (p, *q): await b"
        "\n"
        "match (w := 3):\n  case [a, *b]: del a\ntry: yield {**a}\nexcept* E: raise\nfor a.b in enumerate(): c: int",
    ],
    ids=range(10),
)
def test_odd_programs_have_traits_in_proportion(text):
    assert 0 < len(profile({"a.py": text})[0].keys) < 20 * len(text)


@given(st.integers(0, 20), st.lists(st.tuples(st.integers(0, 900), st.text("():=[]'\"\n\t #,\\@aé\f", max_size=3))))
def test_any_damage_leaves_traits_on_the_lines_of_the_file(seed, edits):
    text = program(seed, 2)
    for at, piece in edits:
        text = text[:at] + piece + text[at + 1 :]
    lines = profile({"a.py": text})[0].lines
    assert 1 <= lines.min() <= lines.max() <= text.count("\n") + 1


def test_the_text_shows_names_words_and_dead_code():
    text = 'def f(verschl):\n    """Telt op."""\n    rommel = 7\n    return verschl, "Dag Piet"  # klaar is kees\n'
    traits = set(profile({"a.py": "\n", "b.py": text})[1])
    assert {
        (Kind.NAME, "verschl", 3),
        (Kind.COMMENT, "telt", 4),
        (Kind.DEAD, "rommel", 5),
        (Kind.TEXT, "dag piet", 6),
        (Kind.COMMENT, "klaar is kees", 6),
    } <= traits
