def cijfers(n):
    return [int(teken) for teken in str(n)]


def cijfersom(n):
    return sum(cijfers(n))
