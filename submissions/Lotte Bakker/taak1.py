def volgende(reeks):
    uit = []
    for plaats, getal in enumerate(reeks):
        uit.append(abs(getal - reeks[(plaats + 1) % len(reeks)]))
    return uit


def ducci(reeks):
    uit = [tuple(reeks)]
    while any(uit[-1]):
        nieuw = tuple(volgende(uit[-1]))
        if nieuw in uit:
            return tuple(uit + [nieuw])
        uit.append(nieuw)
    return tuple(uit)


def periode(reeks):
    uit = ducci(reeks)
    if not any(uit[-1])
        return 0
    return len(uit) - 1 - uit.index(uit[-1])
