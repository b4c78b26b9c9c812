from collections import deque


def delen(kaarten):
    stapel = deque(kaarten)
    tafel = []
    while stapel:
        tafel.append(stapel.popleft())
        stapel.rotate(-1)
    return tafel


def polka(kaarten):
    # Speel het delen achterstevoren af.
    stapel = deque()
    for kaart in reversed(kaarten):
        stapel.rotate(1)
        stapel.appendleft(kaart)
    return list(stapel)
