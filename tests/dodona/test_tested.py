import json
import os

import pytest

SUITE = "evaluation/suite.yaml"


def one(testcase):
    return {SUITE: f"- tab: Test\n  testcases:\n    - {testcase}\n"}


def returning(value):
    return f"def f(*args, **named):\n    return {value}\n"


def test_functions_become_parts_in_session_text(imported):
    suite = """
        units:
          - unit: Eerst
            cases:
              - script: [{expression: "Dubbel(2)", return: 4}]
              - script: [{statement: "Dubbel(0)", return: 0}]
          - unit: Geheim
            hidden: true
            scripts:
              - {expression: "helft(Dubbel(3))", return: 3.0}
    """
    exercise = imported({"evaluation/tests.yaml": suite}, description={"names": {"nl": "Maal", "en": "Times"}})
    assert exercise.document["title"] == {"nl": "Maal", "en": "Times"}
    assert exercise.document["functions"] == {
        "Dubbel": {"cases": ">>> Dubbel(2)\n4\n>>> Dubbel(0)\n0\n"},
        "helft": {"cases": ">>> helft(Dubbel(3))\n3.0\n"},
    }
    assert exercise.accepts("def Dubbel(x): return 2 * x\ndef helft(x): return x / 2")
    assert not exercise.accepts("def Dubbel(x): return 2 * x\ndef helft(x): return x // 2")


@pytest.mark.parametrize(
    ("stated", "right", "wrong"),
    [
        ("return: [1, 2]", ["[1, 2]", "(1, 2)"], "[2, 1]"),
        ("return: !tuple [1]", ["(1,)"], "[1]"),
        ('return: !expression "[(1, 2)]"', ["[(1, 2)]", "((1, 2),)"], "[[1, 2]]"),
        ("return: !!set {1: null, 2: null}", ["{2, 1}"], "[1, 2]"),
        ("return: !!set [1]", ["{1}"], "[1]"),
        ("return: !!python/tuple [1, a]", ["(1, 'a')"], "[1, 'a']"),
        ("return: {1: a, '1': b}", ["{1: 'a', '1': 'b'}"], "{1: 'b', '1': 'a'}"),
        ('return: "5"', ["'5'"], "5"),
        ("return: 2024-03-01", ["'2024-03-01'"], "2020"),
        ("return: 1e-05", ["0.00001"], "'1e-05'"),
        ("return: .inf", ["float('inf')"], "1e308"),
        ('return_raw: "set([1, 2])"', ["{1, 2}"], "[1, 2]"),
        ("return: !v 5", ["5"], "'5'"),
        ("return: !fixed_precision '0.10'", ["__import__('decimal').Decimal('0.10')"], "0.1"),
        ("return: !oracle {value: 3}", ["3"], "4"),
        ("return: null", ["None"], "0"),
        ("exception: kapot", ["exec('raise ValueError(\"kapot\")')"], "1 / 0"),
        ("exception: {types: {python: ZeroDivisionError}}", ["1 / 0"], "int('x')"),
        ("stdout: 007", ["print('007')", "print(7)"], "print(8)"),
    ],
)
def test_results(imported, stated, right, wrong):
    exercise = imported(one(f'{{expression: "f()", {stated}}}'))
    assert all(exercise.accepts(returning(value)) for value in right)
    assert not exercise.accepts(returning(wrong))


def test_casts_are_values_but_other_calls_stay(imported):
    exercise = imported(one("""{expression: "sequence(f(uint8(5), map(), array([Null])))", return: 1}"""))
    assert exercise.document["functions"]["sequence"]["cases"] == ">>> sequence(f(5, {}, [None]))\n1\n"


def test_a_function_with_the_name_of_a_built_in_is_the_students(imported):
    exercise = imported(one('{expression: "max(1, 2)", return: 2}\n    - {expression: "f()", return: 0}'))
    assert exercise.accepts("def f(): return 0\ndef max(a, b): return b")
    assert not exercise.accepts("def f(): return 0\ndef max(a, b): return a")


def test_verbatim_python_and_classes(imported):
    suite = """
        namespace: pot
        language: python
        tabs:
          - tab: Pot
            contexts:
              - before: "import math"
                testcases:
                  - statement: "p = pot.Pot(math.floor(2.5))"
                  - statement: "p.vul()"
                  - {expression: {python: "p.inhoud + 1", java: "x"}, return: 4}
    """
    exercise = imported({SUITE: suite})
    source = "class Pot:\n  def __init__(s, n): s.inhoud = n\n  def vul(s):\n    s.inhoud += 1\n    return s"
    assert list(exercise.document["classes"]) == ["Pot"]
    assert exercise.accepts(source)
    assert not exercise.accepts(source.replace("+=", "-="))


def test_a_scripts_variables_and_output(imported):
    exercise = imported(one("{expression: submission.totaal, stdin: 4, stdout: klaar, return: 8}"))
    assert exercise.accepts("totaal = 2 * int(input('Getal? '))\nprint('klaar')")
    assert not exercise.accepts("totaal = 2 * input()\nprint('klaar')")
    assert not exercise.accepts("totaal = 8")


def test_a_program_and_then_its_function(imported):
    suite = """
        - tab: Test
          contexts:
            - testcases:
                - {stdin: "3", stdout: "9"}
                - {expression: "kwadraat(4)", return: 16}
    """
    exercise = imported({SUITE: suite})
    assert exercise.accepts("def kwadraat(x): return x * x\nprint(kwadraat(int(input())))")
    assert not exercise.accepts("def kwadraat(x): return 3 * x\nprint(kwadraat(int(input())))")


def test_options_are_inherited(imported):
    suite = """
        config: {stdout: {caseInsensitive: true}}
        tabs:
          - tab: Test
            config: {stdout: {tryFloatingPoint: true, applyRounding: true, roundTo: 1}}
            testcases:
              - {arguments: [a], stdout: Hallo daar}
              - {arguments: [1], stdout: "0.33"}
              - {arguments: [b], stdout: {data: Ja, config: {caseInsensitive: false}}, stderr: pas op, exit_code: 3}
    """
    exercise = imported({SUITE: suite})
    source = (
        "import sys\nprint({'a': 'HALLO daar', '1': 0.3, 'b': 'Ja'}[sys.argv[1]])\n"
        "if sys.argv[1] == 'b':\n  print('pas op', file=sys.stderr)\n  sys.exit(3)"
    )
    assert exercise.accepts(source)
    for mistake in [("'Ja'", "'JA'"), ("0.3", "0.4"), (" daar", "  daar"), ("exit(3)", "exit(0)")]:
        assert not exercise.accepts(source.replace(*mistake))


def test_files(imported):
    suite = """
        - tab: Test
          testcases:
            - statement: 'plak("a.txt", "b.txt")'
              input_files: [{path: b.txt, content: twee}]
              output_files: [{path: uit.txt, content: !path samen.txt}]
    """
    exercise = imported({SUITE: suite, "workdir/a.txt": "een\n", "evaluation/samen.txt": "een\ntwee\n"})
    source = "def plak(a, b):\n  with open('uit.txt', 'w') as uit: uit.write(open(a).read() + open(b).read())"
    assert exercise.accepts(source)
    assert not exercise.accepts(source.replace("open(b)", "open(a)"))


def test_natural_languages(imported):
    suite = """
        translations: {greet: {en: greet, nl: groet}}
        tabs:
          - tab: Test
            testcases:
              - expression: "{{greet}}('Mo')"
                return: !natural_language {en: Hi Mo, nl: Dag Mo}
    """
    exercise = imported({SUITE: suite})
    assert exercise.document["functions"]["greet"]["aliases"] == ["groet"]
    assert exercise.accepts("def groet(n): return 'Dag ' + n")
    assert exercise.accepts("def greet(n): return 'Hi ' + n")
    assert not exercise.accepts("def groet(n): return 'Hoi ' + n")


def test_a_constructor_is_called_in_pascal_case(imported):
    suite = """
        - tab: Maken
          testcases:
            - {statement: "Breuk(1, 0)", exception: noemer}
            - {expression: "Breuk(1, 2)"}
        - tab: Gebruiken
          contexts:
            - testcases: [{statement: "c = Even_teller(2)"}, {expression: "c.n", return: 2}]
    """
    classes = "class Breuk:\n    def __init__(self, t, n): assert n, 'noemer'\n"
    classes += "class EvenTeller:\n    def __init__(self, n): self.n = n\n"
    exercise = imported({SUITE: suite})
    assert (list(exercise.document["classes"]), "functions" in exercise.document) == (["Breuk", "EvenTeller"], False)
    assert exercise.accepts(classes)
    assert not exercise.accepts(classes.replace("assert n", "assert t"))
    made = {"type": "constructor", "name": "even_teller", "arguments": [{"type": "integer", "data": 2}]}
    asked = {"input": {"type": "property", "namespace": made, "name": "n"}}
    asked["output"] = {"result": {"value": {"type": "integer", "data": 2}}}
    plan = {"tabs": [{"name": "T", "contexts": [{"testcases": [asked]}]}]}
    assert imported({"evaluation/plan.json": json.dumps(plan)}).accepts(classes)


def test_json_plan(imported):
    words = {"type": "sequence", "data": [{"type": "text", "data": "a"}]}
    call = {"type": "function", "name": "tel", "arguments": [words]}
    result = {"value": {"type": "map", "data": [{"key": words["data"][0], "value": {"type": "integer", "data": 1}}]}}
    run = {"input": {"main_call": True, "stdin": {"data": "x\n"}}, "output": {"stdout": {"data": "x\n"}}}
    contexts = [{"testcases": [{"input": call, "output": {"result": result}}]}]
    plan = {"tabs": [{"name": "Test", "runs": [{"run": run}, {"contexts": contexts}]}]}
    exercise = imported({"evaluation/plan.json": json.dumps(plan)})
    source = "def tel(w): return {w[0]: 1}\nif __name__ == '__main__': print(input())"
    assert exercise.accepts(source)
    assert not exercise.accepts(source.replace(": 1", ": 2"))


ORACLE = """
    import os
    from evaluation_utils import EvaluationResult, Message

    def evaluate(context, banned):
        with open("../submission/source") as one, open(context.submission_path) as other:
            source = one.read()
            assert source == other.read()
        with open(os.path.join(context.evaluation_directory, "goed.txt")) as file:
            right = context.actual.lower() in file.read().split()
        words = {"nl": "Kies een kleur.", "en": "Pick a colour."}[context.natural_language]
        messages = [Message(words), Message("Alleen voor docenten", permission="staff")]
        return EvaluationResult(right and banned not in source, messages=messages)

    def earlier(expected, actual, arguments):
        return EvaluationResult(len(actual) == len(expected) and arguments == [1, 2])
"""


def test_custom_check(imported):
    check = "{oracle: custom_check, value: rood, file: test.py, arguments: [chr]}"
    files = {"evaluation/test.py": ORACLE, "evaluation/goed.txt": "rood blauw"}
    exercise = imported(one(f'{{expression: "f()", return: !oracle {check}}}') | files)
    assert exercise.accepts(returning("'BLAUW'"))
    assert not exercise.accepts(returning("'roo' + chr(100)"))
    assert not exercise.accepts(returning("5"))
    (finding, *_) = exercise.grade(returning("'hond'")).parts[0].findings
    assert finding.fields["message"] == {"nl": "Kies een kleur.", "en": "Pick a colour."}


def test_custom_check_of_output_with_the_earlier_signature(imported):
    check = "{data: abc, oracle: custom_check, file: kleur.py, name: earlier, arguments: [1, 2]}"
    exercise = imported(one(f"stdout: {check}") | {"evaluation/kleur.py": ORACLE})
    assert exercise.accepts("print('xyz')")
    assert not exercise.accepts("print('xy')")


def test_what_is_left_out_is_named(imported):
    suite = """
        - tab: Test
          testcases:
            - {expression: "f(1)", return: 1, timeout: 3}
            - {expression: "f(2)", return: !oracle {oracle: specific_check}}
            - {expression: "f(", return: 3}
    """
    exercise = imported({SUITE: suite}, whole=False)
    note = (exercise.folder / "IMPORT.md").read_text("utf-8")
    assert len(exercise.outcome.losses) == 3
    assert all(words in note for words in ("`timeout`", "context 2", "specific_check", "`f(` is not valid Python"))
    assert exercise.accepts("def f(x): return x")


def test_each_context_starts_from_a_fresh_file(imported):
    exercise = imported({SUITE: "- tab: Test\n  testcases:\n" + "    - {expression: 'f()', return: 1}\n" * 3})
    assert exercise.accepts("calls = []\ndef f():\n    calls.append(1)\n    return len(calls)")


@pytest.mark.parametrize(
    ("solution", "results", "cases"),
    [
        (None, (5, 7), 2),
        ("som = [0]\ndef f(n):\n  som[0] += n\n  return som[0]", (5, 7), 2),
        ("def f(n): return n", (5, 2), 4),
    ],
)
def test_a_context_is_cut_up_only_where_the_solution_bears_that(imported, solution, results, cases):
    context = "    - testcases: [{{expression: f(5), return: {}}}, {{expression: f(2), return: {}}}]\n".format(*results)
    files = {SUITE: "- tab: Test\n  contexts:\n" + context + context.replace("5", "3").replace("7", "5")}
    exercise = imported(files | ({"solution/solution.py": solution} if solution else {}))
    assert not any(exercise.outcome.solutions.values())
    assert exercise.grade(returning(0)).parts[0].total == cases


def test_a_check_that_keeps_the_answer_secret(imported):
    oracle = """
        from evaluation_utils import EvaluationResult

        def evaluate(context):
            return EvaluationResult(context.actual == context.expected, readable_expected="Zoek de code in de klas.")
    """
    check = "{oracle: custom_check, value: 8642, file: kluis.py}"
    exercise = imported(one(f'{{expression: "f()", return: !oracle {check}}}') | {"evaluation/kluis.py": oracle})
    assert exercise.accepts(returning(8642))
    result = repr(exercise.grade(returning(1)))
    assert "Zoek de code" in result
    assert "8642" not in result


def test_a_result_beside_a_custom_check_compares_as_usual(imported):
    check = "{data: abc, oracle: custom_check, file: kleur.py, name: earlier, arguments: [1, 2]}"
    exercise = imported(
        one(f'{{expression: "f()", return: [0.3, 1], stdout: {check}}}') | {"evaluation/kleur.py": ORACLE}
    )
    assert exercise.accepts(returning("print('xyz') or [0.1 + 0.2, 1]"))
    assert not exercise.accepts(returning("print('xyz') or [0.3, True]"))


def test_rounding_to_no_end(imported):
    options = "{tryFloatingPoint: true, applyRounding: true, roundTo: .inf}"
    assert imported(one(f'stdout: {{data: "0.5", config: {options}}}')).accepts("print('0.50')")


def test_suites_that_are_not_used_are_named(imported):
    files = one("stdout: a") | {"evaluation/oud.yaml": "[]", "evaluation/0.out": "b\n"}
    first, second = imported(files, evaluation={"handler": "tested"}).outcome.remarks
    assert "suite.yaml is used" in first
    assert ".out files are not used" in second


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_a_colon_in_the_name_of_a_solution_or_a_picture(imported):
    files = {"solution/modeloplossing 3:4.py": "print('a')", "description/media/foto 9:30.png": "x"}
    exercise = imported(one("stdout: a") | files)
    assert exercise.outcome.solutions == {"solution/modeloplossing 3:4.py": None}
    assert (exercise.folder / "media/foto 9:30.png").exists()


def test_a_check_that_expects_other_words_in_each_language(imported):
    oracle = """
        from evaluation_utils import EvaluationResult

        def evaluate(context):
            word = {"nl": "kapot", "en": "broken"}[context.natural_language]
            return EvaluationResult(context.actual.strip() == word, word, context.actual)
    """
    exercise = imported(one("stdout: {data: '', oracle: custom_check, file: taal.py}") | {"evaluation/taal.py": oracle})
    assert exercise.accepts("print('kapot')")
    assert exercise.accepts("print('broken')")
    (finding, *_) = exercise.grade("print('stuk')").parts[0].findings
    assert finding.fields["message"] == {"nl": "Verwacht: kapot", "en": "Expected: broken"}


def test_one_tab_may_be_the_whole_suite(imported):
    exercise = imported({SUITE: "tab: Enige\ntestcases: [{expression: f(), return: 7}]"})
    assert exercise.accepts(returning(7))
    assert not exercise.accepts(returning(8))


def test_a_context_may_hold_its_first_test_case(imported):
    suite = """
        disable_optimizations: true
        tabs:
          - tab: Vroeger
            contexts:
              - {stdin: peer, stdout: PEER}
              - {expression: "f(true, [false, null])", return-raw: "[true, [false, null]]"}
              - stdin: kers
                stdout: KERS
                testcases: [{statement: f(1), return: [1]}]
    """
    exercise = imported({SUITE: suite})
    program = "if __name__ == '__main__': print(input().{}())"
    assert exercise.accepts(returning("list(args)") + program.format("upper"))
    assert not exercise.accepts(returning("list(args)") + program.format("title"))
    assert not exercise.accepts(returning("[1]") + program.format("upper"))


@pytest.mark.parametrize("testcase", ["statement: f(1)", "expression: x = f(1)"])
def test_a_statement_alone_only_has_to_run(imported, testcase):
    exercise = imported({SUITE: f"- tab: T\n  testcases: [{{{testcase}}}, {{expression: f(2), return: 4}}]"})
    assert exercise.accepts("def f(x): return 2 * x")
    assert exercise.accepts("def f(x):\n    if x == 2: print('bezig')\n    return 4")
    assert not exercise.accepts("def f(x): return 4 // (x - 1)")


@pytest.mark.parametrize(("value", "lost"), [(1, False), (2, True)])
def test_the_network_is_no_loss_if_the_solution_passes(imported, value, lost):
    files = one("{expression: f(), return: 1}") | {"solution/solution.py": returning(value)}
    outcome = imported(files, whole=False, evaluation={"network_enabled": True}).outcome
    assert "network" in "".join(outcome.losses if lost else outcome.remarks)
    assert outcome.has_problems == lost
