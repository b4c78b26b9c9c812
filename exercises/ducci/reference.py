def volgende(reeks):
    getallen = tuple(reeks)
    return tuple(abs(a - b) for a, b in zip(getallen, getallen[1:] + getallen[:1], strict=True))


def ducci(reeks):
    gezien = []
    huidige = tuple(reeks)
    while any(huidige) and huidige not in gezien:
        gezien.append(huidige)
        huidige = volgende(huidige)
    return (*gezien, huidige)


def periode(reeks):
    *eerdere, laatste = ducci(reeks)
    if not any(laatste):
        return 0
    return len(eerdere) - eerdere.index(laatste)
