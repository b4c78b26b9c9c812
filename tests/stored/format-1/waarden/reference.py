import math
from collections import deque, namedtuple

Paar = namedtuple("Paar", "links rechts")


def verdubbel(knoop):
    while knoop:
        knoop.waarde *= 2
        knoop = knoop.rest


def btw(prijs):
    return prijs * 1.21


def energie(frequentie):
    return 6.626e-34 * frequentie


def ruis():
    return 1.0, math.sin(math.pi)


def rij(lengte):
    return deque(range(lengte), 5)


def paar():
    return Paar(1, 2)


def bewaar():
    with open("uit.bin", "wb") as bestand:
        bestand.write(b"\0\xffgoed")


class Punt:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __repr__(self):
        return f"Punt({self.x}, {self.y})"

    def __str__(self):
        return f"({self.x}, {self.y})"

    def spiegel(self):
        return Punt(self.y, self.x)

    def assen(self):
        yield from (self.x, self.y)
