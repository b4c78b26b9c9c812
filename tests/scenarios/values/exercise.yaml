format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  gemiddelde:
    cases: |
      >>> gemiddelde([1, 2, 2])
      >>> gemiddelde([4, 5])
      >>> gemiddelde([10, 0, 0])
  even:
    cases: |
      >>> even(1)
      >>> even(2)
      >>> even(7)
      >>> even(10)
      >>> even(5)
      >>> even(9)
      >>> even(4)
      >>> even(8)
  groet:
    cases: |
      >>> groet('An')
      >>> groet('Piet')
  macht:
    cases: |
      >>> macht(3)
      >>> macht(70)
  turf:
    cases: |
      >>> turf('aab')
      >>> turf('xy')
  oudste_eerst:
    cases: |
      >>> oudste_eerst([('An', 3), ('Bo', 9), ('Cas', 5)])
      >>> oudste_eerst([('Do', 1), ('Bo', 2), ('Ed', 7)])
      >>> oudste_eerst([('Fi', 4), ('Gus', 8), ('An', 6)])
      >>> oudste_eerst([('An', 9), ('Ida', 2), ('Ed', 5)])
      >>> oudste_eerst([('Jo', 1), ('Bo', 8), ('Cas', 4)])
  rij:
    cases: |
      >>> rij(20)
  paar:
    cases: |
      >>> paar(7)
      >>> paar(8)
  tot:
    cases: |
      >>> list(tot(3))
  prijs:
    cases: |
      >>> prijs(10)
      >>> prijs(7)
  herhaal:
    cases: |
      >>> herhaal('a')
      >>> herhaal('a', 3)
  verbind:
    cases: |
      >>> verbind('ab', teken='-')
  kopie:
    arguments: unchanged
    cases: |
      >>> kopie([1])
  dubbel:
    arguments: unchanged
    cases: |
      >>> dubbel([1, 2])
  keer_om:
    arguments: compare
    cases: |
      >>> keer_om([1, 2, 3])
  wortel:
    cases: |
      >>> wortel(9)
      >>> wortel(-1)
      Traceback (most recent call last):
      ValueError: negatief
  toon:
    cases: |
      >>> toon(21)
  deler:
    check: checks.py:is_deler
    cases: |
      >>> deler(12)
