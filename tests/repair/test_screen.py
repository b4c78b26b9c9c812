from grader.model.trial import Program
from grader.repair.hints.budget import Budget
from grader.repair.hints.screen import Probe, Screen

EXERCISE = """
    functions:
      f:
        cases: |
          >>> f(1)
          1
"""


def test_the_search_ends_where_the_first_trials_all_kill_the_process(suite_of, sandbox):
    suite, budget = suite_of(EXERCISE), Budget(1e9)
    source = "def f(x):\n    return bytearray(1 << 40)\n"
    screen = Screen(suite, Program(source), suite.parts[0], sandbox, budget)
    [outcomes] = screen.run([source], [Probe(0, 100)] * 4)
    screen.close()
    assert [outcome.seen.stop for outcome in outcomes] == ["memory-limit", "memory-limit", "crash", "crash"]
    assert budget.is_overdrawn
