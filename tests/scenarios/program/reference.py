a, b = int(input()), int(input())
print(f"Som: {a + b}")
print(f"Gemiddelde: {(a + b) / 2:.2f}")
print("Klaar")
