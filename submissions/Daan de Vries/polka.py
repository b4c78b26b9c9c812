def delen(kaarten):
    stapel = list(kaarten)
    gedeeld = []
    while len(stapel) > 0:
        gedeeld.append(stapel.pop(0))
        stapel = stapel[1:] + stapel[:1]
        return gedeeld


def polka(kaarten):
    plaatsen = delen(range(len(kaarten)))
    stapel = list(kaarten)
    for plaats, kaart in zip(plaatsen, kaarten):
        stapel[plaats] = kaart
    return stapel
