def grootste(reeks, k):
    return sorted(reeks, reverse=True)[:k]


def uniek_jarig(maand, data):
    return [naam for naam, _ in data].count(maand) == 1
