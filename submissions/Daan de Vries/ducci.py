def volgende(getallen):
    nieuw = []
    for i in range(len(getallen) - 1):
        nieuw.append(abs(getallen[i] - getallen[i + 1]))
    nieuw.append(abs(getallen[-1] - getallen[0]))
    return nieuw


def ducci(getallen):
    rij = [tuple(getallen)]
    while sum(rij[-1]) > 0 and rij.count(rij[-1]) == 1:
        rij.append(tuple(volgende(rij[-1])))
    return tuple(rij)


def periode(getallen):
    rij = ducci(getallen)
    return len(rij) - rij.index(rij[-1]) - 1
