def volgende(reeks):
    gedraaid = list(reeks[1:]) + [reeks[0]]
    return [max(a, b) - min(a, b) for a, b in zip(reeks, gedraaid)]


def ducci(reeks):
    reeksen = [tuple(reeks)]
    while sum(reeksen[-1]) != 0 and len(set(reeksen)) == len(reeksen):
        reeksen.append(tuple(volgende(reeksen[-1])))
    return tuple(reeksen)


def periode(reeks):
    reeksen = ducci(reeks)
    eerste = reeksen.index(reeksen[-1])
    print(len(reeksen) - 1 - eerste)
