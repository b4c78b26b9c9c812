def aantal_zetten(n):
    zetten = 0
    for schijf in range(n):
        zetten = 2 * zetten + 1
    return zetten


def hanoi(n, van="A", naar="C", hulp="B", zetten=[]):
    if n > 0:
        hanoi(n - 1, van, hulp, naar)
        zetten.append((van, naar))
        hanoi(n - 1, hulp, naar, van)
    return zetten
