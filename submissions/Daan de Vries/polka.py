def delen(kaarten):
    stapel = list(kaarten)
    gedeeld = []
    while len(stapel) > 0:
        gedeeld.append(stapel.pop(0))
        stapel = stapel[1:] + stapel[:1]
    return gedeeld


def polka(kaarten):
    if len(kaarten) == 0:
        return []
    # Een 0 is een stip waar nog geen kaart ligt.
    stippen = [0] * len(kaarten)
    plaats = 0
    stippen[0] = kaarten[0]
    for kaart in kaarten[1:]:
        vrij = 0
        while vrij < 2:
            plaats = (plaats + 1) % len(stippen)
            if stippen[plaats] == 0:
                vrij += 1
        stippen[plaats] = kaart
    return stippen
