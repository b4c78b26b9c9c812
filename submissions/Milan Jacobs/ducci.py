def volgende(reeks):
    resultaat = ()
    for i in range(len(reeks)):
        resultaat += (abs(reeks[i] - reeks[(i + 1) % len(reeks)]),)
    return resultaat


def ducci(reeks):
    resultaat = (tuple(reeks),)
    while set(resultaat[-1]) != {0} and resultaat[-1] not in resultaat[:-1]:
        resultaat += (volgende(resultaat[-1]),)
    return resultaat


def periode(reeks):
    resultaat = ducci(reeks)
    print(len(resultaat) - 1 - resultaat.index(resultaat[-1]))
