def delen(reeks):
    if not isinstance(reeks, list):
        reeks = list(reeks)
    tafel = []
    while reeks:
        tafel.append(reeks.pop(0))
        if reeks:
            reeks.append(reeks.pop(0))
    return tafel


def polka(reeks):
    stapel = []
    for kaart in reeks[::-1]:
        if stapel:
            stapel.insert(0, stapel.pop())
        stapel.insert(0, kaart)
    return stapel
