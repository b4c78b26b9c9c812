"""Any legal shortest list of moves is right, so these replay the student's moves."""

PEGS = ("A", "B", "C")


def hanoi(case):
    (n,) = case.args
    tower = [(size, None) for size in range(n, 0, -1)]
    missed = say("staan niet alle schijven op pin C", "not all discs are on peg C")
    return replay(case, {"A": list(tower), "B": [], "C": []}, {"A": [], "B": [], "C": tower}, missed)


def tweekleuren(case):
    (n,) = case.args

    def tower(*colours):
        return [(n - level, colours[level % len(colours)]) for level in range(n)]

    start = {"A": tower("gold", "silver"), "B": tower("silver", "gold"), "C": []}
    missed = say(
        "staat niet al het zilver op pin A en al het goud op pin B",
        "not all silver is on peg A and all gold on peg B",
    )
    return replay(case, start, {"A": tower("silver"), "B": tower("gold"), "C": []}, missed)


def replay(case, pegs, goal, missed):
    moves = case.actual
    if not isinstance(moves, list):
        return say("Geef de zetten terug in een lijst.", "Return the moves in a list.")
    for number, move in enumerate(moves, 1):
        if fault := illegal(move, pegs):
            return say(
                f"Zet {number}, {move!r:.40}, kan niet: {fault['nl']}.",
                f"Move {number}, {move!r:.40}, is not possible: {fault['en']}.",
            )
        pegs[move[1]].append(pegs[move[0]].pop())
    if pegs != goal:
        if not moves:
            return say("Je lijst bevat geen enkele zet.", "Your list holds no moves at all.")
        return say(
            f"Je zetten volgen de regels, maar op het einde {missed['nl']}.",
            f"Your moves follow the rules, but in the end {missed['en']}.",
        )
    if len(moves) > len(case.expected):
        return say(
            f"Je bereikt het doel in {len(moves)} zetten, maar het kan ook in {len(case.expected)}.",
            f"You reach the goal in {len(moves)} moves, but it can be done in {len(case.expected)}.",
        )
    return True


def illegal(move, pegs):
    if not isinstance(move, tuple) or len(move) != 2 or not all(peg in PEGS for peg in move):
        return say(
            "een zet is een tuple van twee pinnen, zoals ('A', 'C')", "a move is a tuple of two pegs, like ('A', 'C')"
        )
    source, target = move
    if source == target:
        return say("de schijf blijft op dezelfde pin", "the disc stays on the same peg")
    if not pegs[source]:
        return say(f"pin {source} is dan leeg", f"peg {source} is empty by then")
    if pegs[target] and pegs[source][-1][0] > pegs[target][-1][0]:
        return say(
            f"de schijf komt op pin {target} op een kleinere terecht",
            f"the disc lands on a smaller one on peg {target}",
        )
    return None


def say(dutch, english):
    return {"nl": dutch, "en": english}
