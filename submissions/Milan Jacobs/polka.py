def delen(kaarten):
    stapel = kaarten
    tafel = []
    while len(stapel) > 0:
        tafel.append(stapel.pop(0))
        if len(stapel) > 0:
            stapel.append(stapel.pop(0))
    return tafel


def polka(kaarten):
    plaatsen = list(range(len(kaarten)))
    stapel = list(kaarten)
    for kaart in kaarten:
        stapel[plaatsen[0]] = kaart
        plaatsen = plaatsen[2:] + plaatsen[1:2]
    return stapel
