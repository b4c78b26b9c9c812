def delen(kaarten):
    stapel = list(kaarten)
    resultaat = []
    for beurt in range(len(kaarten)):
        resultaat.append(stapel.pop(0))
        if len(stapel) > 1:
            stapel.append(stapel.pop(0))
    return resultaat


def polka(kaarten):
    stapel = []
    for i in range(len(kaarten) - 1, -1, -1):
        if len(stapel) > 1:
            stapel = [stapel[-1]] + stapel[:-1]
        stapel = [kaarten[i]] + stapel
    return stapel
