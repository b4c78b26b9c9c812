def piramide(hoogte, teken):
    for rij in range(1, hoogte + 1):
        print(" " * (hoogte - rij) + teken * (2 * rij - 1))
