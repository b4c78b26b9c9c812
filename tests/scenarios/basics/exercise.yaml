format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  afkorting:
    cases: |
      >>> afkorting('Verenigde Naties')
      >>> afkorting('personal computer')
      >>> afkorting('de Lijn van Gent')
      >>> afkorting('python')
  turf:
    cases: |
      >>> turf(['a', 'b', 'a'])
      >>> turf(['Kat', 'kat', 'hond'])
      >>> turf([])
      >>> turf(['x', 'y', 'x', 'x'])
  kolomsommen:
    cases: |
      >>> kolomsommen([[1, 2], [3, 4]])
      >>> kolomsommen([[1, 2, 3], [4, 5, 6]])
      >>> kolomsommen([[5], [6], [7]])
  cijfersom:
    cases: |
      >>> cijfersom(123)
      >>> cijfersom(7)
      >>> cijfersom(4050)
      >>> cijfersom(0)
  macht:
    cases: |
      >>> macht(2, 3)
      >>> macht(5, 0)
      >>> macht(3, 1)
      >>> macht(10, 2)
  tijd:
    cases: |
      >>> tijd(3725)
      >>> tijd(59)
      >>> tijd(7200)
      >>> tijd(86399)
  is_priem:
    cases: |
      >>> is_priem(7)
      >>> is_priem(9)
      >>> is_priem(1)
      >>> is_priem(2)
      >>> is_priem(12)
  graad:
    cases: |
      >>> graad(45)
      >>> graad(50)
      >>> graad(68)
      >>> graad(77)
      >>> graad(90)
      >>> graad(100)
  driehoek:
    cases: |
      >>> driehoek(1)
      >>> driehoek(3)
      >>> driehoek(4)
  eenheid:
    cases: |
      >>> eenheid(1)
      >>> eenheid(2)
      >>> eenheid(3)
  midden:
    cases: |
      >>> midden(3, 4)
      >>> midden(2, 9)
