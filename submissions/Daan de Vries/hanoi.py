import math


def aantal_zetten(n):
    return int(math.pow(2, n) - 1)


def verplaats(n, van, naar, hulp, zetten):
    if n > 0:
        verplaats(n - 1, van, hulp, naar, zetten)
        zetten.append((van, naar))
        verplaats(n - 1, hulp, naar, van, zetten)


def hanoi(n):
    zetten = []
    verplaats(n, "A", "C", "B", zetten)
    return zetten
