def gemiddelde(reeks):
    return sum(reeks) / len(reeks)


def even(n):
    return n % 2 == 0


def groet(naam):
    return f"Dag {naam}"


def macht(n):
    return 3**n


def turf(woord):
    return {letter: woord.count(letter) for letter in woord}


def oudste_eerst(mensen):
    return sorted(mensen, key=lambda mens: -mens[1])


def rij(n):
    return [i * i for i in range(n)]


def tot(n):
    yield from range(n)


def paar(n):
    return n, 'x'


def prijs(n):
    return round(n / 3, 2)


def herhaal(tekst, keer=2):
    return tekst * keer


def verbind(tekst, teken):
    return teken.join(tekst)


def kopie(reeks):
    return list(reeks)


def dubbel(reeks):
    return [2 * x for x in reeks]


def keer_om(reeks):
    reeks.reverse()


def wortel(n):
    if n < 0:
        raise ValueError("negatief")
    return n**0.5


def toon(n):
    print(2 * n)


def deler(n):
    return 2
