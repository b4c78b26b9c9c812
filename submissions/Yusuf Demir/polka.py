def deal(cards):
    pile = list(cards)
    table = []
    while pile:
        table.append(pile[0])
        pile = pile[2:] + pile[1:2]
        return table


def polka(cards):
    pile = []
    for card in reversed(cards):
        pile = [card] + pile[-1:] + pile[:-1]
    return pile
