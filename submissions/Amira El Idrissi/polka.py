def delen(kaarten):
    hand = list(kaarten)
    tafel = []
    while len(hand) > 0:
        tafel.append(hand[0])
        hand = hand[2:] + hand[1:2]
    return tafel


def polka(kaarten):
    # Deel eerst de plaatsen: dan weet je waar elke kaart moet liggen.
    plaatsen = delen(list(range(len(kaarten))))
    kaart_op = dict(zip(plaatsen, kaarten))
    return [kaart_op[plaats] for plaats in sorted(kaart_op)]
