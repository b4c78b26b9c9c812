def next(numbers):
    n = len(numbers)
    return tuple(abs(numbers[i] - numbers[(i + 1) % n]) for i in range(n))


def ducci(numbers):
    current = tuple(numbers)
    seen = {}
    while any(current) and current not in seen:
        seen[current] = True
        current = next(current)
    return (*seen, current)


def period(numbers):
    steps = ducci(numbers)
    return len(steps) - 1 - steps.index(steps[-1])
