def deal(cards):
    pile = list(cards)
    table = []
    while pile:
        top = pile.pop(0)
        table.append(top)
        under = pile.pop(0)
        pile.append(under)
    return table


def polka(cards):
    pile = []
    for card in reversed(cards):
        pile = [card] + pile[-1:] + pile[:-1]
    return pile
