import sys
from pathlib import Path


def dubbel(getallen):
    return [2 * getal for getal in getallen]


def deler(getal):
    if getal < 2:
        raise ValueError("te klein")
    return next(deler for deler in range(2, getal + 1) if getal % deler == 0)


def kopieer():
    Path(input()).write_text(Path("gegeven.txt").read_text())
    print("klaar")


class Teller:
    def __init__(self, stand):
        self.stand = stand


if __name__ == "__main__":
    print(len(sys.argv) - 1, "woorden")
