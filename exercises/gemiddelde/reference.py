aantal = int(input("Hoeveel toetsen? "))
totaal = 0
for _ in range(aantal):
    totaal += int(input("Score: "))

gemiddelde = totaal / aantal
print(f"Gemiddelde: {gemiddelde:.2f}")
print("Geslaagd" if gemiddelde >= 10 else "Niet geslaagd")
