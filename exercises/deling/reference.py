import sys

if len(sys.argv) != 3:
    print("Geef twee getallen.")
    sys.exit(2)

deeltal, deler = int(sys.argv[1]), int(sys.argv[2])
if deler == 0:
    print("Delen door nul kan niet.")
    sys.exit(1)

print(deeltal // deler, "rest", deeltal % deler)
