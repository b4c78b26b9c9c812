def aantal_zetten(n):
    if n == 0:
        return 0
    return 2 * aantal_zetten(n - 1) + 1


def hanoi(n, van="A", naar="C", hulp="B"):
    if n == 0:
        return []
    return hanoi(n - 1, van, hulp, naar) + [(van, naar)] + hanoi(n - 1, hulp, van, naar)
