import math


def oppervlakte(diameter):
    straal = diameter / 2
    return math.pi * straal**2
