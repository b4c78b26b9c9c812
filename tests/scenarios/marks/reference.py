totaal = 0
aantal = 0
geslaagd = 0
regel = input("Punt: ")
while regel != "stop":
    punt = int(regel)
    totaal += punt
    aantal += 1
    if punt >= 10:
        geslaagd += 1
    regel = input("Punt: ")
print(f"Gemiddelde: {totaal / aantal:.1f}")
print("Geslaagd:", geslaagd)
