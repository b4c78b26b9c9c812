from collections import deque


def delen(reeks):
    stapel = deque(reeks)
    gedeeld = []
    while stapel:
        gedeeld.append(stapel.popleft())
        stapel.rotate(-1)
    return gedeeld


def polka(reeks):
    stapel = deque()
    for kaart in reversed(reeks):
        stapel.rotate(1)
        stapel.appendleft(kaart)
    return list(stapel)
