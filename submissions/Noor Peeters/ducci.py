def volgende(reeks):
    verschillen = []
    for i in range(len(reeks)):
        buur = reeks[(i + 1) % len(reeks)]
        verschillen.append(abs(reeks[i] - buur))
    return tuple(verschillen)


def ducci(reeks):
    huidige = tuple(reeks)
    stappen = []
    while any(huidige) and huidige not in stappen:
        stappen.append(huidige)
        huidige = volgende(huidige)
    stappen.append(huidige)
    return tuple(stappen)


def periode(reeks):
    stappen = ducci(reeks)
    laatste = stappen[-1]
    if not any(laatste):
        return 0
    return len(stappen) - stappen.index(laatste)
