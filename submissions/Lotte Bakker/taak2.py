def delen(kaarten):
    over = list(kaarten)
    uit = []
    while over:
        uit.append(over[0])
        over = over[2:] + over[1:2]
    return uit


def polka(kaarten):
    volgorde = delen(list(range(len(kaarten))))
    return [kaarten[volgorde.index(plaats)] for plaats in range(len(kaarten))]
