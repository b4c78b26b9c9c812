def volgende(reeks):
    return [abs(reeks[i] - reeks[(i + 1) % len(reeks)]) for i in range(len(reeks))]


def ducci(reeks):
    reeks = tuple(reeks)
    gezien = []
    while reeks not in gezien and max(reeks) != 0:
        gezien.append(reeks)
        reeks = tuple(volgende(reeks))
    return tuple(gezien + [reeks])


def periode(reeks):
    alles = ducci(reeks)
    if max(alles[-1]) == 0:
        return 0
    return len(alles) - 1 - alles.index(alles[-1])


invoer = input("Geef enkele getallen: ")
print(periode([int(getal) for getal in invoer.split()]))
