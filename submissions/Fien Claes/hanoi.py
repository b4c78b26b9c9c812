def aantal_zetten(n):
    return (2 ^ n) - 1


def hanoi(n, van="A", naar="C", hulp="B"):
    if n == 0:
        return []
    return hanoi(n - 1, van, hulp, naar) + [(van, naar)] + hanoi(n - 1, hulp, naar, van)
