"""A beginner's top level costs nothing."""

import pytest
from sandbox.trying import outcome, outcomes, program, run_all, trial

from grader.model.errors import ExerciseError


def load(sandbox, source, **fields):
    with sandbox.open(program(source, **fields)) as session:
        return session.loaded


def test_loading_goes_on_after_every_kind_of_trouble(any_sandbox):
    source = """
        print('hallo')
        x = input('Getal?')
        1 / 0
        exit()
        while True:
            try: int(input())
            except: pass
        while True: print('x' * 99)
        big = [0] * 10**10
        import os; os._exit(0)
        def f(): return 1
    """
    with any_sandbox.open(program(source)) as session:
        loaded = session.loaded
        assert outcome(run_all(session, [trial("f()")])[0][0]) == "1"
    assert [(each.first, each.last, outcome(each.observation)) for each in loaded.incidents] == [
        (2, 2, "input"),
        (3, 3, "ZeroDivisionError"),
        (4, 4, "exit"),
        (5, 7, "input"),
        (8, 8, "output-limit"),
        (9, 9, "memory-limit"),
        (10, 10, "exit"),
    ]
    assert loaded.output.startswith("hallo\n")


def test_after_two_hangs_only_definitions_run(sandbox):
    source = "import time\n" + "time.sleep(60)\n" * 20 + "import math\nN = set([2])\ndef f(): return N, math.e > 2"
    with sandbox.open(program(source)) as session:
        assert [(each.first, each.observation.stop) for each in session.loaded.incidents] == [
            (2, "time-limit"),
            (3, "time-limit"),
        ]
        session.restart()
        assert outcome(run_all(session, [trial("f()")])[0][0]) == "({2}, True)"


def test_the_file_is_a_real_module_but_not_main(sandbox):
    source = """
        from __future__ import annotations
        import dataclasses, doctest, pickle
        @dataclasses.dataclass
        class Punt:
            x: Onbekend
        def f():
            '''
            >>> while True: pass
            '''
        doctest.testmod()
        if __name__ == '__main__':
            input()
    """
    assert load(sandbox, source).incidents == ()
    assert outcomes(sandbox, source, "pickle.loads(pickle.dumps(Punt(1)))") == ["Punt(x=1)"]


@pytest.mark.parametrize("header", ["if __name__ == '__main__':", "for _ in [1]:"])
def test_a_function_inside_a_block_is_found(sandbox, header):
    source = f"{header}\n    n = int(input())\n    import math\n    K = 2\n    def f(): return K * math.floor(1.5)"
    assert outcomes(sandbox, source, "f()", names={"f": ()}, needs=()) == ["2"]


def test_functions_get_what_they_need_from_the_main_block(sandbox):
    source = """
        M = 1
        def f(): return max(math.floor(pi), N, M)
        def g(): return asked
        if __name__ == '__main__':
            import colorsys
            import math
            from math import e, pi
            N = 4
            M = 9
            max = 5
            asked = input()
    """
    assert load(sandbox, source, needs=("f", "g")).incidents == ()
    assert outcomes(sandbox, source, "f()", "g()", "colorsys", needs=("f", "g")) == ["4", "NameError", "NameError"]


def test_a_wanted_function_survives_a_test_that_takes_its_name(sandbox):
    source = "def table(): return [1]\ndef g(): return table()\ntable = table()\ng = g()\nprint(len(g))"
    assert load(sandbox, source, names={"f": ("g",)}, needs=()).incidents == ()
    assert outcomes(sandbox, source, "f()", names={"f": ("g",)}, needs=()) == ["[1]"]


def test_a_broken_redefinition_wins(sandbox):
    source = "def f(): return 1\ndef g(: pass\ndef f(: pass\ndef g(): return 2"
    loaded = load(sandbox, source, names={"f": (), "g": ()})
    assert (loaded.found, loaded.outline.definitions) == ({"g": "g"}, {"g": 4})


def test_setup_runs_first_and_its_failure_is_the_exercises(sandbox):
    assert outcomes(sandbox, "y = x + 1", "y", setup="x = 1") == ["2"]
    with pytest.raises(ExerciseError, match="ZeroDivisionError"):
        load(sandbox, "", setup="1 / 0")


def test_helpers_come_after_the_standard_library(sandbox):
    modules = {"colorsys": "raise ValueError", "hulp": "def half(x): return 1 / x"}
    assert outcomes(sandbox, "import colorsys, hulp", "hulp.half(2)", modules=modules) == ["0.5"]


@pytest.mark.parametrize("monster", ["-" * 100_000 + "1", "1" + "+1" * 100_000, "a" + ".a" * 100_000], ids="-+.")
def test_source_that_exhausts_the_parser_costs_its_own_stretch(sandbox, monster):
    loaded = load(sandbox, f"x = {monster}\ndef f(): pass", names={"f": ()}, needs=())
    assert ([fault.kind for fault in loaded.outline.faults], loaded.found) == (["TooComplex"], {"f": "f"})
