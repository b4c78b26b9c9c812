def f(reeks):
    return sum(reeks)
