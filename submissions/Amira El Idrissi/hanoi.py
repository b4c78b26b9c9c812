from collections import deque

PINNEN = "ABC"


def aantal_zetten(n):
    return 2**n - 1


def hanoi(n, van="A", naar="C", via="B"):
    if n == 0:
        return []
    return hanoi(n - 1, van, via, naar) + [(van, naar)] + hanoi(n - 1, via, naar, van)


def buren(stand):
    """Elke toegelaten zet, met de stand die erop volgt. Een schijf is (grootte, kleur)."""
    for van in range(3):
        for naar in range(3):
            if van != naar and stand[van] and (not stand[naar] or stand[naar][-1][0] >= stand[van][-1][0]):
                nieuw = list(stand)
                nieuw[naar] = stand[naar] + stand[van][-1:]
                nieuw[van] = stand[van][:-1]
                yield (PINNEN[van], PINNEN[naar]), tuple(nieuw)


def toren(n, kleuren):
    return tuple((n - i, kleuren[i % len(kleuren)]) for i in range(n))


def tweekleuren(n):
    begin = (toren(n, "GZ"), toren(n, "ZG"), ())
    doel = (toren(n, "Z"), toren(n, "G"), ())
    wegen = {begin: []}
    wachtrij = deque([begin])
    while doel not in wegen:
        stand = wachtrij.popleft()
        for zet, volgende in buren(stand):
            if volgende not in wegen:
                wegen[volgende] = wegen[stand] + [zet]
                wachtrij.append(volgende)
    return wegen[doel]
