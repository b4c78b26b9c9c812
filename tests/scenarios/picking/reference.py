def beste(scores, aantal):
    return sorted(scores, reverse=True)[:aantal]


def uniek(letter, woord):
    return woord.count(letter) == 1


def heeft_uniek(woord):
    return any(uniek(letter, woord) for letter in woord)
