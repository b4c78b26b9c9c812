"""Invented Ducci files in which all three functions hang, each for another reason."""

_OWN_LOOPS = "".join(f"def {name}(reeks):\n{{0}}\n\n" for name in ("volgende", "ducci", "periode"))

_CALLERS = """

def ducci(reeks):
    rijen = [tuple(reeks)]
    while volgende(rijen[-1]) not in rijen:
        rijen.append(volgende(rijen[-1]))
    return tuple(rijen)


def periode(reeks):
    return len(ducci(reeks)) - 1
"""

FILES = {
    "three empty loops": _OWN_LOOPS.format("    while True:\n        pass"),
    "three counters that run away": _OWN_LOOPS.format("    i = 0\n    while i < len(reeks):\n        i -= 1"),
    "a forgotten step in the function that all call": (
        "def volgende(reeks):\n    i, uit = 0, []\n    while i < len(reeks):\n"
        "        uit.append(abs(reeks[i] - reeks[i - 1]))\n    return tuple(uit)\n" + _CALLERS
    ),
    "three loops that print": _OWN_LOOPS.format("    while True:\n        print(reeks)"),
    # These could be right but slow, so they get all the time that such a solution gets.
    "no proof, in the function that all call": (
        "def volgende(reeks):\n    for i in range(10**15):\n        pass\n" + _CALLERS
    ),
    "no proof, in three functions": _OWN_LOOPS.format("    for i in range(10**15):\n        pass"),
}
