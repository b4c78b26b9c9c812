def sorteer(bron, doel):
    with open(bron) as invoer, open(doel, "w") as uitvoer:
        for regel in sorted(invoer):
            uitvoer.write(regel)
