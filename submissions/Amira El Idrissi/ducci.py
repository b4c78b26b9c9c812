def volgende(reeks):
    reeks = tuple(reeks)
    return tuple(abs(a - b) for a, b in zip(reeks, reeks[1:] + reeks[:1]))


def ducci(reeks):
    rij = [tuple(reeks)]
    while any(rij[-1]) and rij[-1] not in rij[:-1]:
        rij.append(volgende(rij[-1]))
    return tuple(rij)


def periode(reeks):
    rij = ducci(reeks)
    return len(rij) - 1 - rij.index(rij[-1])
