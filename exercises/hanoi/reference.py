from collections import deque
from itertools import permutations


def aantal_zetten(n):
    return 2**n - 1


def hanoi(n, van="A", naar="C", via="B"):
    if n == 0:
        return []
    return [*hanoi(n - 1, van, via, naar), (van, naar), *hanoi(n - 1, via, naar, van)]


def tweekleuren(n):
    # Een schijf is (grootte, is_goud). Een pin is een tuple van schijven, van onder naar boven.
    groottes = range(n, 0, -1)
    pin_a = tuple((grootte, (n - grootte) % 2 == 0) for grootte in groottes)
    pin_b = tuple((grootte, not is_goud) for grootte, is_goud in pin_a)
    doel = (tuple((grootte, False) for grootte in groottes), tuple((grootte, True) for grootte in groottes), ())

    # Breedte eerst: de eerste route naar een stand is ook een kortste.
    routes = {(pin_a, pin_b, ()): []}
    wachtrij = deque(routes)
    while doel not in routes:
        stand = wachtrij.popleft()
        for van, naar in permutations(range(3), 2):
            if stand[van] and (not stand[naar] or stand[van][-1][0] <= stand[naar][-1][0]):
                pinnen = list(stand)
                pinnen[naar] += stand[van][-1:]
                pinnen[van] = stand[van][:-1]
                if tuple(pinnen) not in routes:
                    routes[tuple(pinnen)] = [*routes[stand], ("ABC"[van], "ABC"[naar])]
                    wachtrij.append(tuple(pinnen))
    return routes[doel]
