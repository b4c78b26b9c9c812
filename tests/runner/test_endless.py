"""A loop that cannot end is stopped at once, and one that can is left alone."""

import pytest
from sandbox.trying import configured, observe, outcome

ENDLESS = {
    "nothing": "while True: pass",
    "a cycle": "n = 1\nwhile n: n = n % 7 + 1",
    "no step": "i, uit, som = 0, [], 0\nwhile i < len(x):\n  uit.append(abs(x[i]))\n  som += x[i]\nreturn uit",
    "wrong name": "i = j = 0\nwhile i < 3:\n  if x[i] > 9: return j\n  j = j + 1",
    "a list that turns": "while x: x.append(x.pop(0))",
    "through a helper": "def g(r): return tuple(abs(a - b) for a, b in zip(r, r[::-1]))\nwhile x != 0: x = g(x)",
    "an object": "class K:\n  def op(self): return self\nk = K()\nwhile k: k = k.op()",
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
    "a counter that is read": f"n = 0\nwhile True:\n  n += 1\n  if n > {N} * 3: break",
}


def _run(sandbox, body):
    source = "def f(x):\n" + "".join(f"  {line}\n" for line in body.split("\n"))
    return observe(sandbox, source, "f([1, 2, 3])", seconds=4)[0]


@pytest.mark.parametrize("kind", ENDLESS)
def test_a_loop_whose_state_repeats_is_stopped_at_once(sandbox, kind):
    seen = _run(sandbox, ENDLESS[kind])
    line = next(number for number, text in enumerate(ENDLESS[kind].split("\n"), 2) if text.startswith("while"))
    assert (seen.stop, seen.line, seen.seconds < 2) == ("time-limit", line, True)


@pytest.mark.parametrize("kind", FINITE)
def test_a_slow_loop_is_left_alone(sandbox, kind):
    assert outcome(_run(sandbox, FINITE[kind])) == "None"


def test_on_the_portable_back_end_too():
    with configured("portable") as sandbox:
        seen = _run(sandbox, ENDLESS["a cycle"])
    assert (seen.stop, seen.seconds < 2) == ("time-limit", True)
