def aantal_zetten(n):
    return (1 << n) - 1


def hanoi(n, source="A", target="C", spare="B"):
    if n == 0:
        return []
    first = hanoi(n - 1, source, spare, target)
    last = hanoi(n - 1, spare, target, source)
    return first + [(source, target)] + last


def tweekleuren(n):
    def tower(colours):
        return tuple((n - i, colours[i % len(colours)]) for i in range(n))

    goal = (tower("s"), tower("g"), ())
    todo = [((tower("gs"), tower("sg"), ()), [])]
    seen = set()
    for pegs, moves in todo:
        if pegs == goal:
            return moves
        for a, b in [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)]:
            if pegs[a] and (not pegs[b] or pegs[a][-1][0] <= pegs[b][-1][0]):
                new = list(pegs)
                new[a], new[b] = pegs[a][:-1], pegs[b] + pegs[a][-1:]
                if tuple(new) not in seen:
                    seen.add(tuple(new))
                    todo.append((tuple(new), moves + [("ABC"[a], "ABC"[b])]))
