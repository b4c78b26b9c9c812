def nummer_regels(bron, doel):
    with open(bron) as invoer:
        regels = invoer.read().splitlines()
    with open(doel, "w") as uitvoer:
        for nummer, regel in enumerate(regels, 1):
            uitvoer.write(f"{nummer}. {regel}\n")
    return len(regels)
