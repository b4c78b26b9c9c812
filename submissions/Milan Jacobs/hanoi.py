def aantal_zetten(n):
    return 2 ^ n - 1


def hanoi(n, van="A", naar="C", hulp="B"):
    if n == 0:
        return []
    zetten = hanoi(n - 1, van, hulp, naar)
    zetten.append((van, naar))
    zetten.extend(hanoi(n - 1, hulp, naar, van))
    return zetten
