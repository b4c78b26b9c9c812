def afkorting(zin):
    uit = ""
    for woord in zin.split():
        uit = uit + woord[0].upper() + "."
    return uit


def turf(woorden):
    telling = {}
    for woord in woorden:
        woord = woord.lower()
        if woord in telling:
            telling[woord] += 1
        else:
            telling[woord] = 1
    return telling


def kolomsommen(m):
    sommen = []
    for k in range(len(m[0])):
        som = 0
        for r in range(len(m)):
            som += m[r][k]
        sommen.append(som)
    return sommen


def cijfersom(n):
    som = 0
    while n > 0:
        som += n % 10
        n = n // 10
    return som


def macht(g, n):
    if n == 0:
        return 1
    return g * macht(g, n - 1)


def tijd(s):
    uren = s // 3600
    minuten = s % 3600 // 60
    seconden = s % 60
    return (uren, minuten, seconden)


def is_priem(n):
    return n > 1 and all(n % d for d in range(2, n))


def graad(p):
    if p >= 77:
        g = "groot"
    elif p >= 68:
        g = "onderscheiding"
    elif p >= 50:
        g = "voldoende"
    else:
        g = "onvoldoende"
    return g


def driehoek(n):
    for i in range(1, n + 1):
        for j in range(1, i + 1):
            print(j, end="")
        print()


def eenheid(n):
    m = [[0] * n for _ in range(n)]
    for i in range(n):
        m[i][i] = 1
    return m


def midden(a, b):
    return (a + b) // 2
