def delen(kaarten):
    stapel = list(kaarten)
    tafel = []
    while stapel:
        tafel.append(stapel.pop(0))
        if stapel:
            stapel.append(stapel.pop(0))
    return tafel


def polka(kaarten):
    stapel = [None] * len(kaarten)
    for plaats, kaart in zip(delen(range(len(kaarten))), kaarten):
        stapel[plaats] = kaart
    return stapel
