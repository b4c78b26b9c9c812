"""A loop that cannot end is stopped at once, and one that can is left alone."""

import sys

import pytest
from sandbox.trying import configured, observe, outcome, outcomes, trial

from grader.runner.endless import LoopProver
from grader.runner.wire import FILENAME

ENDLESS = {
    "nothing": "while True: pass",
    "a cycle": "n = 1\nwhile n: n = n % 7 + 1",
    "no step": "i, uit, som = 0, [], 0\nwhile i < len(x):\n  uit.append(abs(x[i]))\n  som += x[i]\nreturn uit",
    "wrong name": "i = j = 0\nwhile i < 3:\n  if x[i] > 9: return j\n  j = j + 1",
    "a list that turns": "while x: x.append(x.pop(0))",
    "through a helper": "def g(r): return tuple(abs(a - b) for a, b in zip(r, r[::-1]))\nwhile x != 0: x = g(x)",
    "an object": "class K:\n  def op(self): return self\nk = K()\nwhile k: k = k.op()",
    "the wrong way": "i = 0\nwhile i < len(x) - 1:\n  i -= 1",
    "past its mark": "n, uit = 7, []\nwhile n != 0 and any(x):\n  uit.append(n)\n  n = n - 2",
    "a float past its mark": "n = 0\nwhile True:\n  if n == 1.0: break\n  n += 0.1",
    "only the last item": "r = [1]\nwhile r[-1]:\n  r.append(r[-1] % 5 + 1)",
    "a list that never empties": "while x and len(x) > 2: x.append(0)",
    "an index that follows the end": "i = 0\nwhile x[i - 1]:\n  x.append(x[i] % 5 + 1)\n  i += 1",
    "an end that runs away": "i = 0\nwhile i < len(x) - 1:\n  x.append(x[0])\n  i += 1",
    "the last by its length": "while x[len(x) - 1]: x = x + [x[len(x) - 2]]",
    "a growing tuple": "r = ((1, 2),)\nwhile r[-1] != [0, 0]: r += (r[-1][::-1],)",
    "or for and": "r = [(1, 2)]\nwhile r[-1] not in r[:-1] or any(r[-1]): r.append(r[-1][::-1])",
    "a tuple among lists": "r, t = [], (1, 2)\nwhile t not in r:\n  r.append(list(t))\n  t = t[::-1]",
    "the same list again": "r = []\nwhile [0] not in r: r.append(x)",
    "waiting for the first to return": "r = [0, 1]\nwhile r.count(0) < 2: r.append(r[-1] % 3 + 1)",
    "a way out that is never taken": "while True:\n  x.append(1)\n  if x[-1] == 0:\n    n = x.index(0)\n    break",
    "a for over a growing list": "for n in x: x.append(abs(n - x[0]))",
    "swallowing errors": "while True:\n  try: 1 / 0\n  except BaseException: pass",
}
# In each, the variables of the loop itself look the same at every turn.
N = 400_000
FINITE = {
    "an iterator": f"it = iter([1] * {N} * 3 + [0])\nwhile next(it): pass",
    "a for loop around it": f"for _ in [0] * {N} * 3:\n  while _: pass",
    "a for loop in it": f"while x:\n  for _ in [0] * {N} * 9: pass\n  break",
    "a comprehension": f"while any([_ for _ in [0] * {N} * 5]): pass",
    "the clock": "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end: pass",
    "an import in a helper": "def g():\n  import time\n  return time.process_time() < 0.2\nwhile g(): pass",
    "a closure": f"n = 0\ndef g():\n  nonlocal n\n  n += 1\n  return n < {N}\nwhile g(): pass",
    "a global": f"global n\nn = 0\ndef g():\n  global n\n  n += 1\n  return n < {N}\nwhile g(): pass",
    "a default": f"def g(n=[0]):\n  n[0] += 1\n  return n[0] < {N}\nwhile g(): pass",
    "a class": "class K:\n  n = 0\n  def g(s):\n    type(s).n += 1\n    return s.n < 99999\nk = K()\nwhile k.g(): 0",
    "a list under two names": f"y = x\nwhile len(x) < {N} * 2: y.append(0)",
    "a bound method": f"y = [1] * {N} * 3 + [0]\ny.reverse()\ng = y.pop\nwhile g(): pass",
    "a limit that catches up": f"n, m = {N} * 2, 0\nwhile n > m:\n  n += 1\n  m += 2",
    "a limit that doubles later": f"n, m = 1, 0\nwhile n > m:\n  n += 1\n  if n == {N} * 3: m = 2 * n",
    "a counter that turns": f"n = {N} * 3\nwhile n > 0:\n  n += 1\n  n -= 2",
    "a counter in a sum": f"n = 1\nwhile n > 0 and n % ({N} * 3):\n  n += 1",
    "a counter that a helper reads": f"n = 1\ndef g(): return n < {N}\nwhile n > 0:\n  n += 1\n  if not g(): break",
    "a counter that passes through a list": (
        f"n = 1\nwhile n:\n  n += 1\n  x.append(n)\n  if x[-1] > {N}: break\n  x.append(0)"
    ),
    "the same under two names": (
        f"n, y = 1, x\nwhile n:\n  n += 1\n  y.append(n)\n  if x[-1] > {N}: break\n  x.append(0)"
    ),
    "a length that is reached": f"while x[-1] and len(x) != {N} * 2: x.append(1)",
    "an index that meets the last item": f"r, i = [1] * {N} * 3 + [0], 0\nwhile r[i]:\n  r.append(1)\n  i += 1",
    "an index that catches up": f"r, i = [1] * {N} * 3, 0\nwhile i < len(r):\n  r.append(1)\n  i += 2",
    "an index in a fixed list": f"r, i = [1] * {N} * 3 + [0], 0\nwhile r[i]: i += 1",
    "a search that finds at last": "r, n = [], [0]\nwhile [2500] not in r:\n  r.append(n)\n  n = [n[0] + 1]",
    "a count that is reached": "while x.count(1) < 4000: x.append(1)",
    "a for that comes to the end": f"r = [1] * {N} * 3\nfor n in r:\n  if not n: r.append(n)",
    "a for over the list as it was": "r = [1] * 9999\nfor n in r: r = r + [n]",
    "a way out that leads back": (
        f"n = 0\nwhile True:\n  while True:\n    if x:\n      n += 1\n      if n > {N} * 2: return\n      break"
    ),
    "a way out that is skipped": (
        f"n = 0\nwhile True:\n  if x:\n    n += 1\n    if n % ({N} * 2): continue\n    break"
    ),
    "a print of its own": f"n = 0\ndef print(n): x[0] = n < {N}\nwhile x[0]:\n  n += 1\n  print(n)",
    "a private name in a method": (
        f"class K:\n  def g(self):\n    __n = 0\n    while __n < {N} * 3:\n      __n = 1 + __n\nK().g()"
    ),
    "a counter that is read": f"n = 0\nwhile True:\n  n += 1\n  if n > {N} * 3: break",
}


def _run(sandbox, body):
    source = "def f(x):\n" + "".join(f"  {line}\n" for line in body.split("\n"))
    return observe(sandbox, source, "f([1, 2, 3])", seconds=4)[0]


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_loop_whose_state_repeats_is_stopped_at_once(sandbox, kind):
    seen = _run(sandbox, ENDLESS[kind])
    line = next(number for number, text in enumerate(ENDLESS[kind].split("\n"), 2) if text.startswith(("while", "for")))
    assert (seen.stop, seen.line, seen.seconds < 2) == ("time-limit", line, True)


@pytest.mark.parametrize("kind", FINITE)
def test_a_slow_loop_is_left_alone(sandbox, kind):
    assert outcome(_run(sandbox, FINITE[kind])) == "None"


@pytest.mark.parametrize(
    ("body", "stop"),
    [("n += 1; x.append(1); print(f'{n}:', len(x)); [0] * 99_999", "output-limit"), ("print(end='')", "time-limit")],
)
def test_an_endless_loop_that_prints_is_a_flood_however_slowly_it_does(sandbox, body, stop):
    seen = _run(sandbox, f"n = 0\nwhile True:\n  {body}")
    assert (seen.stop, seen.line, seen.seconds < 2) == (stop, 3, True)


def test_a_loop_that_was_endless_once_still_ends_for_other_input(sandbox):
    source = "def f(n):\n    while n != 1: n = n // 2 if n < 99 else n - 1\n    return n"
    calls = ["f(0)", "f(8)", "f(0)", "f(10**6)", "f(0)"]
    assert outcomes(sandbox, source, *calls) == ["time-limit", "1"] * 2 + ["time-limit"]


def test_on_the_portable_back_end_too():
    with configured("portable") as sandbox:
        seen = _run(sandbox, ENDLESS["a cycle"])
    assert (seen.stop, seen.seconds < 2) == ("time-limit", True)


HANGS_ON_ZERO = """
    import os
    calls = []
    def f(x):
        calls.append(x)
        while not x: pass
        return len(calls)
    def slow():
        calls.append(0)
        for n in range(10**12): pass
    def caught():
        try: f(0)
        except BaseException: return "caught"
"""


@pytest.mark.parametrize("back_end, hang", [("", "f(0)"), ("portable", "f(0)"), ("portable", "slow()")])
def test_after_a_hang_the_file_starts_over_in_the_same_process(back_end, hang):
    with configured(back_end) as sandbox:
        source = HANGS_ON_ZERO.partition("    def caught")[0]
        before, *rest, after = outcomes(
            sandbox, source, "os.getpid()", hang, "f(1)", "f(1)", "os.getpid()", seconds=0.5
        )
    assert (rest, after) == (["time-limit", "1", "2"], before)


@pytest.mark.parametrize("back_end", ["", "portable"])
def test_no_handler_turns_a_hang_into_an_answer(back_end):
    with configured(back_end) as sandbox:
        in_the_case = "try: f(0)\nexcept BaseException: pass"
        assert outcomes(sandbox, HANGS_ON_ZERO, "caught()", in_the_case, "f(1)") == ["time-limit", "time-limit", "1"]


class Timer:
    threads, seconds, is_paused = 99, 1.0, False

    def pause(self):
        self.is_paused = True

    def resume(self):
        self.is_paused = False


def test_the_timer_stands_still_for_as_long_as_an_attempt_lasts():
    source = "def f(tick, look):\n  n = 5000\n  while n:\n    if n == 4999: tick()\n    n -= 1\n  look()"
    timer, paused, scope = Timer(), [], {}
    prover = LoopProver(pytest.fail, timer, int)
    prover.serve(source)
    exec(compile(source, FILENAME, "exec"), scope)

    def tick():
        prover.tick(None)
        prover.tick(sys._getframe(1))
        paused.append(timer.is_paused)

    scope["f"](tick, lambda: paused.append(timer.is_paused))
    assert paused == [True, False]


@pytest.mark.parametrize("back_end", ["", "portable"])
def test_a_flood_leaves_the_process_and_none_of_its_output(back_end):
    source = "import os\ndef flood():\n    for n in range(10**6): print('nog eens' * 9)"
    after = trial("print('klaar') or os.getpid()", keep_output=True)
    with configured(back_end) as sandbox:
        before, flooded, later = observe(sandbox, source, after, "flood()", after)
    assert (flooded.stop, flooded.line, flooded.output[:8]) == ("output-limit", 3, "nog eens")
    assert (later.value, later.output) == (before.value, "klaar\n")


def test_a_top_level_that_asks_and_prints_loads_again_as_it_did_at_first(sandbox):
    source = "a = input()\nprint('x' * 600_000)\n" * 4 + "def f(x):\n    while x: pass"
    assert outcomes(sandbox, source, "f(1)", "f(0)") == ["time-limit", "None"]
