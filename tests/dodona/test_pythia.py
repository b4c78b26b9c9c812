import textwrap

import pytest


def pair(given, expected="", settings=""):
    dedented = [textwrap.dedent(text).lstrip("\n").rstrip(" ") for text in (given, expected, settings)]
    return {"evaluation/0.in": dedented[0].encode(), "evaluation/0.out": f"{dedented[1]}-----\n{dedented[2]}".encode()}


def blocks(exercise):
    return [(case["stdin"], case["stdout"]) for case in exercise.document["program"]["cases"]]


@pytest.mark.parametrize(
    ("sizes", "given", "expected", "cases"),
    [
        (("2", "1"), "1\n2\n3\n4\n\n", "a\nb\n", [("1\n2\n", "a"), ("3\n4\n", "b")]),
        (("1", "ends with"), "1\n2\n", "a\n---\n\nb\n\n", [("1\n", "a\n---\n"), ("2\n", "b")]),
        (("1", "ends with"), "1\n2\n3\n", "a\n\n\n", [("1\n", "a"), ("2\n", ""), ("3\n", "")]),
        (("ends with X", "1"), "1\nX\n2\nX\n", "a\nb\n", [("1\nX\n", "a"), ("2\nX\n", "b")]),
        (("ends with X", "1"), "1\nX\n2\n", "a\nb\n", [("1\n", "a"), ("2\n", "b")]),
        (("first line", "input block size"), "1\nx\n0\n", "a\nb\nc\n", [("1\nx\n", "a\nb\n"), ("0\n", "c")]),
    ],
)
def test_blocks(imported, sizes, given, expected, cases):
    settings = "block count: multi\ninput block size: {}\noutput block size: {}\n".format(*sizes)
    assert blocks(imported(pair(given, expected, settings))) == cases


def test_blocks_that_do_not_add_up_are_named(imported):
    settings = "block count: multi\ninput block size: 1\noutput block size: 1\n"
    outcome = imported(pair("1\n2\n", "a\nb\nc\n", settings), whole=False).outcome
    assert outcome.status == "not imported"
    assert "its input has 2 blocks and its output 3" in outcome.reason


@pytest.mark.parametrize(
    ("setting", "right", "wrong"),
    [
        ("", "A   1.5\\nb c ", "A1.5\\nb c"),
        ("comparison: exact match", "\\nA 1.5\\nb c", "A  1.5\\nb c"),
        ("comparison: ignore whitespace", "A1.5bc", "A1.5cb"),
        ("ignore fp rounding: -2", "A 1.504\\nb c", "A 1.52\\nb c"),
        ("case sensitive: false", "a 1.5\\nB C", "a 1.6\\nb c"),
        ("line order sensitive: false", "b c\\nA 1.5", "c b\\nA 1.5"),
        ("field order sensitive: false", "1.5 A\\nc b", "b c\\nA 1.5"),
        ("<DEFINITION>\ndef even(a, b):\n    return len(a) == len(b), ['Tel!']\n</DEFINITION>", "x\\ny", "x"),
    ],
)
def test_comparison_settings(imported, setting, right, wrong):
    exercise = imported(pair("", "A 1.5\nb c\n", setting))
    assert exercise.accepts(f"print('{right}')")
    assert not exercise.accepts(f"print('{wrong}')")


def test_prompts_count_unless_the_suite_says_not(imported):
    counted = imported(pair("Mo\n", "Naam? Mo\n"))
    assert counted.accepts("print(input('Naam? '))")
    assert not counted.accepts("print(input())")
    assert imported(pair("Mo\n", "Mo\n", "python input without prompt: true")).accepts("print(input('Naam? '))")


def test_the_solution_settles_whether_prompts_count(imported):
    exercise = imported(pair("Mo\n", "Mo\n") | {"solution/oplossing.py": "print(input('Naam? '))"})
    assert exercise.outcome.solutions == {"solution/oplossing.py": None}
    assert "Prompts do not count" in exercise.outcome.remarks[0]


def test_output_in_either_language(imported):
    settings = r"""
        <LANGUAGE code="nl">
            <fixed from="&quot;left&quot;" to="'over'" />
            <regex from="(\d+) of (\d+)" to="\\1 van de \2" />
        </LANGUAGE>
    """
    exercise = imported(pair("", '3 of 5 "left"\n', settings))
    assert exercise.document["program"]["cases"][0]["stdout"] == "3 van de 5 'over'"
    assert exercise.accepts("""print("3 van de 5 'over'")""")
    assert exercise.accepts("""print('3 of 5 "left"')""")
    assert not exercise.accepts("""print("2 van de 5 'over'")""")


def test_channels_and_floats(imported):
    session = """
        >>> derde(1)
        0.333
        >>> derde(0)
        Traceback (most recent call last):
          File "<stdin>", line 1
        AssertionError: nul

        >>> toon(2) # doctest: +STDOUT
        2

        2
        >>> beide() #doctest: +STDOUT, +RETURN
        7
        zeven
        >>> regels() # doctest: +RETURN
        een
        twee
        >>> 1 / 0 # doctest: +NOEXEC
        >>> derde(3) # doctest: +NOSHOW
        1.0
    """
    exercise = imported(pair(session))
    source = (
        "def derde(x):\n  assert x, 'nul'\n  return round(x / 3, 2)\ndef toon(x): print(f'{x}\\n\\n{x}')\n"
        "def beide():\n  print('zeven')\n  return 7\ndef regels(): return 'een\\ntwee'\n"
    )
    assert exercise.document["functions"]["derde"]["hidden"] == ">>> derde(3)\n1.0\n"
    assert exercise.accepts(source)
    for mistake in [(", 2)", ", 1)"), ("'nul'", "'0'"), ("print(f", "return (f"), ("return 7", "return 8")]:
        assert not exercise.accepts(source.replace(*mistake))


def test_a_class_in_either_language(imported):
    session = """
        >>> jar_01 = Jar(size=2) # doctest: +NEWCONTEXT
        >>> jar_01.fill()
        >>> jar_01 # doctest: +REPR
        Jar(full)
    """
    settings = """
        independent examples: false
        <LANGUAGE code="nl">
            <class from="Jar" to="Pot" />
            <method from="fill" to="vul" />
            <kwarg from="size" to="maat" />
            <fixed from="full" to="vol" />
            <fixed from="jar" to="pot" detect="false" />
        </LANGUAGE>
    """
    exercise = imported(pair(session, "", settings))
    source = (
        "class {0}:\n  def __init__(s, {1}): pass\n  def {2}(s): s.x = '{3}'\n  def __repr__(s): return f'{0}({{s.x}})'"
    )
    assert exercise.document["classes"]["Jar"]["aliases"] == ["Pot"]
    assert exercise.document["aliases"] == {"Jar.fill": ["vul"]}
    assert exercise.accepts(source.format("Pot", "maat", "vul", "vol"))
    assert exercise.accepts(source.format("Jar", "size", "fill", "full"))
    assert not exercise.accepts(source.format("Pot", "maat", "vul", "leeg"))


def test_examples_for_one_language(imported):
    session = """
        >>> dag(1)
        <LANGUAGE code="nl" />
        'maandag'
        >>> dag(1)
        <LANGUAGE code="!nl" />
        'Monday'
    """
    exercise = imported(pair(session))
    assert exercise.accepts("def dag(n): return 'maandag'")
    assert exercise.accepts("def dag(n): return 'Monday'")
    assert not exercise.accepts("def dag(n): return 'lundi'")


def test_examples_that_depend_on_each_other_stay_together(imported):
    session = """
        >>> import builtins
        >>> def typ(tekst):
        ...     builtins.input = lambda prompt='': tekst

        >>> bewaar('x.txt')
        >>> open('x.txt').read()
        'x'
        >>> rij = [2, 1]
        >>> sorteer(rij)
        >>> rij
        [1, 2]
        >>> typ('a')
        >>> vraag()
        'A'
        >>> typ('b')
        >>> vraag()
        'B'
    """
    exercise = imported(pair(session))
    source = "def vraag(): return input().upper()\ndef bewaar(n): open(n, 'w').write('x')\ndef sorteer(r): r.sort()"
    result = exercise.grade(source.replace("r.sort()", "sorted(r)"))
    assert [(part.name, part.passed, part.total) for part in result.parts] == [
        ("bewaar", 1, 1),
        ("sorteer", 0, 1),
        ("vraag", 2, 2),
    ]
    assert exercise.accepts(source)


def test_files(imported):
    session = """
        >>> luid('in.txt', 'uit.txt')
        <FILE name="in.txt">
        sst
        </FILE>
        <FILE name="uit.txt" src="memory">
        SST
        </FILE>
        <OUTPUTPROCESSOR>
        FileContentChecker('uit.txt')
        </OUTPUTPROCESSOR>
    """
    exercise = imported(pair(session))
    source = "def luid(a, b):\n  with open(b, 'w') as uit: uit.write(open(a).read().upper())"
    assert exercise.accepts(source)
    assert not exercise.accepts(source.replace("upper", "lower"))


def test_sticky_precision(imported):
    session = """
        >>> f(1)
        <OUTPUTPROCESSOR sticky="sticky">
        OutputProcessor(expected_type=float, precision=5)
        </OUTPUTPROCESSOR>
        0.33333
        >>> f(2)
        0.66667
        >>> f(4) # doctest: +CLEARSTICKY
        1.33333
    """
    (part,) = imported(pair(session)).grade("def f(x): return round(x / 3, 3)").parts
    assert [case.status for case in part.cases] == ["failed", "failed", "passed"]


def test_own_processors(imported):
    session = """
        >>> deler(12)
        <DEFINITION>
        class Deler(OutputProcessor):
            def checkReturnValue(self, expected, generated, **kwargs):
                self.addMessage('Geen deler.')
                return self.getParameter('getal') % generated == 0

        class Munt(OutputProcessor):
            def checkReturnValue(self, expected, generated, **kwargs):
                return {self.executeStatement(expected_type=str) for _ in range(40)} == {'kop', 'munt'}
        </DEFINITION>
        <OUTPUTPROCESSOR>
        Deler(expected_type=int, getal=12)
        </OUTPUTPROCESSOR>
        2
        >>> gooi()
        <OUTPUTPROCESSOR>
        Munt()
        </OUTPUTPROCESSOR>
        'kop'
    """
    exercise = imported(pair(session))
    source = "import random\ndef deler(n): return 3\ndef gooi(): return random.choice(['kop', 'munt'])"
    assert exercise.accepts(source)
    for mistake in [("3", "5"), ("3", "3.0"), ("3", "0"), (", 'munt'", "")]:
        assert not exercise.accepts(source.replace(*mistake))


@pytest.mark.parametrize(
    ("flags", "want", "right", "wrong"),
    [
        ("", "[0, 1, ..., 9]", "print('bezig'); return list(range(10))", "return list(range(9))"),
        ("", "3.14...", "return 3.14159", "return 3.15"),
        ("", "'ab...z'", "return 'abcz'", "return 'acz'"),
        ("", "een\n...\ndrie", "print('een\\ntwee\\ndrie')", "print('een\\ntwee')"),
        ("+STDOUT +NORMALIZE_WHITESPACE", "tijd: ... s", "print('tijd:  12  s')", "return 'tijd: 12 s'"),
        ("", "Traceback (most recent call last):\n  ...\nValueError: ...", "int('x')", "1 / 0"),
    ],
)
def test_dots_stand_for_any_text_under_ellipsis(imported, flags, want, right, wrong):
    exercise = imported(pair(f">>> f() # doctest: +ELLIPSIS {flags}\n{want}\n"))
    assert exercise.accepts(f"def f(): {right}")
    assert not exercise.accepts(f"def f(): {wrong}")


def test_what_is_left_out_is_named(imported):
    session = ">>> f() # doctest: +FAIL_FAST\n<OUTPUTPROCESSOR>\nImageRenderer()\n</OUTPUTPROCESSOR>\n1\n"
    settings = 'colour: red\n<LANGUAGE code="nl">\n<regex from="(a+)+b" to="c" />\n</LANGUAGE>'
    losses = " ".join(imported(pair(session, "", "tab name: f\n" + settings), whole=False).outcome.losses)
    assert all(word in losses for word in ("FAIL_FAST", "ImageRenderer", "colour: red", "(a+)+b"))


def test_the_manuals_other_spellings(imported):
    session = """
        >>> f(1) # doctest: STDOUT
        <OUTPUTPROCESSOR sticky="sticky">
        DefaultProcessor(expected_type=float, precision=5)
        </OUTPUTPROCESSOR>
        1
        >>> g(1) # doctest: +NOSTICKY
        0.33333
        >>> g(2)
        0.66667
        >>> h() # doctest: +STDOUT, +RETURN
        bijna klaar
        4
    """
    source = "def f(x): print(x)\ndef g(x): return round(x / 3, 3)\ndef h():\n  print('bijna klaar')\n  return 4"
    result = imported(pair(session)).grade(source)
    assert [(part.name, part.passed, part.total) for part in result.parts] == [("f", 1, 1), ("g", 1, 2), ("h", 1, 1)]
    assert imported(pair("", "1.5\n", "ignore fp rounding: default")).accepts("print(1.5)")


def test_a_namespace_is_named_and_is_no_result(imported):
    exercise = imported(pair('>>> f()\n<NAMESPACE>\n<FUNCTION name="f" />\n</NAMESPACE>\n2\n'), whole=False)
    assert "<NAMESPACE>" in exercise.outcome.losses[0]
    assert exercise.accepts("def f(): return 2")


def test_a_session_stays_one_whatever_its_other_file_holds(imported):
    exercise = imported(pair(">>> f()\n2\n", "nog te doen\n"))
    assert "is not used" in exercise.outcome.remarks[0]
    assert exercise.accepts("def f(): return 2")


PURSE = "som = 0\ndef stort(n):\n  global som\n  som += n\n  return som\ndef saldo(): return som\n"


def test_the_same_call_with_another_result_shows_state(imported):
    exercise = imported(pair(">>> stort(5)\n5\n>>> saldo()\n5\n>>> stort(2)\n7\n>>> saldo()\n7\n"))
    assert exercise.accepts(PURSE)
    assert not exercise.accepts(PURSE.replace("+=", "="))


def test_the_solution_shows_state(imported):
    exercise = imported(pair(">>> stort(5)\n5\n>>> saldo()\n5\n>>> stort(2)\n7\n") | {"solution/solution.py": PURSE})
    assert exercise.outcome.solutions == {"solution/solution.py": None}
    assert "one case" in exercise.outcome.remarks[0]


def test_a_constant_is_read_without_running_the_main_program(imported):
    exercise = imported(pair(">>> BTW\n21\n>>> f(100)\n121\n"))
    source = "BTW = 21\ndef f(x): return x + 21\nif __name__ == '__main__': print(f(int(input())))"
    assert exercise.accepts(source)
    assert not exercise.accepts(source.replace("BTW = 21", "BTW = 6"))


def test_results_that_are_no_literals(imported):
    exercise = imported(pair(">>> f()\nNotImplemented\n>>> type(g())\n<class 'int'>\n"))
    assert exercise.accepts("def f(): return NotImplemented\ndef g(): return 1")
    assert not exercise.accepts("def f(): return 'NotImplemented'\ndef g(): return 1")
    assert not exercise.accepts("def f(): return NotImplemented\ndef g(): return 1.0")


def test_an_object_may_have_the_suites_spacing(imported):
    exercise = imported(pair(">>> f()\nPunt(1,2)\n"))
    source = "class Punt:\n  def __repr__(s): return 'Punt(1,2)'\ndef f(): return Punt()"
    assert exercise.accepts(source)
    assert exercise.accepts(source.replace(",2", ", 2"))
    assert not exercise.accepts(source.replace(",2", ",3"))


BY_NAME = """<DEFINITION>
class OpNaam(OutputProcessor):
    def checkReturnValue(self, expected, generated, **kwargs):
        self.setOutput(channel='return', expected=[], generated=[])
        return sorted(map(repr, expected)) == sorted(map(repr, generated))
</DEFINITION>
<OUTPUTPROCESSOR>
OpNaam()
</OUTPUTPROCESSOR>
"""


@pytest.mark.parametrize("processor", ["", BY_NAME], ids=["plain", "processor"])
@pytest.mark.parametrize("written", ["{Vis('a'), Vis('b'), Vis('c')}", "{Vis('c'), Vis('a'), Vis('b')}"])
def test_a_set_of_objects_has_no_order(imported, processor, written):
    exercise = imported(pair(f">>> vijver()\n{processor}{written}\n"))
    source = (
        "class Vis:\n  def __init__(s, n): s.n = n\n  def __repr__(s): return f'Vis({s.n!r})'\n"
        "def vijver(): return set(map(Vis, 'abc'))"
    )
    assert exercise.accepts(source)
    for mistake in [("abc", "abd"), ("abc", "abcd"), ("set(", "list(")]:
        assert not exercise.accepts(source.replace(*mistake))


def test_settings_that_were_pasted_twice(imported):
    settings = "block count: multi\ninput block size: 1\noutput block size: 1\n"
    assert len(blocks(imported(pair("1\n2\n", "a\nb\n", f"{settings}\n-----\n{settings}")))) == 2


def test_prompts_on_lines_of_their_own(imported):
    solution = "a = input('Naam:')\nb = input('Stad? ')\nprint(a, b)"
    exercise = imported(pair("An\nGent\n", "Naam:\nStad?\nAn Gent\n") | {"solution/solution.py": solution})
    assert exercise.outcome.solutions == {"solution/solution.py": None}
    assert "no line end" in exercise.outcome.remarks[0]
    assert exercise.accepts("print('Naam:\\nStad?')\nprint(input(), input())")
    assert not exercise.accepts(solution.replace("a, b", "a + b"))
    assert not exercise.accepts(solution.replace("Stad", "Dorp"))


def test_an_object_that_is_only_made(imported):
    exercise = imported(pair(">>> leeg = Doos(0)\n>>> vol = Doos(2)\n>>> vol.inhoud\n2\n"))
    box = "class Doos:\n    def __init__(self, n): self.inhoud = {}"
    assert exercise.accepts(box.format("n"))
    assert not exercise.accepts(box.format("4 // n"))


def test_a_result_with_a_gap_costs_one_example(imported):
    exercise = imported(pair(">>> rij(9)\n[0, ..., 8]\n>>> rij(1)\n[0]\n"), whole=False)
    assert "line 1 is left out" in exercise.outcome.losses[0]
    assert exercise.accepts("def rij(n): return list(range(n))")


def test_a_float_may_be_written_without_a_point(imported):
    exercise = imported(pair(">>> f()\n<OUTPUTPROCESSOR>OutputProcessor(expected_type=float)</OUTPUTPROCESSOR>\n-4\n"))
    assert exercise.accepts("def f(): return -4.001")
    assert not exercise.accepts("def f(): return -4")


@pytest.mark.parametrize("content", [b"gewoon\n", b"\x00\xfe\xff", b"\xe9\r\n"])
@pytest.mark.parametrize(
    ("attribute", "place"),
    [('href="media/b.dat"', "description/media/b.dat"), ('src="map/b.dat"', "workdir/map/b.dat")],
)
def test_a_named_file_keeps_its_bytes(imported, attribute, place, content):
    exercise = imported(
        pair(f">>> lees('a.dat')\n<FILE name=\"a.dat\" {attribute} />\n{content!r}\n") | {place: content}
    )
    assert exercise.accepts("def lees(naam): return open(naam, 'rb').read()")


def test_a_named_file_that_is_missing_gets_a_note(imported):
    outcome = imported(pair(">>> lees('a.txt')\n<FILE name=\"a.txt\" />\n1\n")).outcome
    assert "a.txt, which is not in the exercise" in outcome.remarks[0]


def test_a_file_that_changes_within_a_case(imported):
    file = '<FILE name="a.txt">\n{}\n</FILE>\n'
    session = f">>> x = lees('a.txt')\n{file.format('eb')}>>> x + lees('a.txt')\n{file.format('vloed')}'ebvloed'\n"
    assert imported(pair(session)).accepts("def lees(naam): return open(naam).read().strip()")
