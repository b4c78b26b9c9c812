format: 1
reference: reference.py
limits: {seconds: 0.2}
classes:
  Stapel:
    cases: |
      >>> stapel = Stapel("borden")
      >>> stapel.leg(3)
      >>> stapel.hoogte()
      1
      >>> stapel.naam
      'borden'
      >>> Stapel("leeg").hoogte()
      0
