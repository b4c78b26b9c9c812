format: 1
reference: reference.py
limits: {seconds: 0.2}
classes:
  Rekening:
    cases: |
      >>> r = Rekening('An', 10)
      >>> r.stort(5)
      >>> r.saldo
      15
      >>> s = Rekening('Bo')
      >>> print(s)
      Bo: 0 euro
      >>> t = Rekening('Cas', 20)
      >>> t.haal_af(20)
      True
      >>> t.haal_af(1)
      False
      >>> t.saldo
      0
      >>> u = Rekening('Di')
      >>> u.stort(3)
      >>> u.verrichtingen
      [3]
