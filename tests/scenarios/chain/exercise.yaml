format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  cijfers:
    cases: |
      >>> cijfers(5)
      >>> cijfers(120)
      >>> cijfers(4711)
    hidden: |
      >>> cijfers(987)
      >>> cijfers(31)
  cijfersom:
    cases: |
      >>> cijfersom(5)
      >>> cijfersom(120)
      >>> cijfersom(4711)
    hidden: |
      >>> cijfersom(987)
      >>> cijfersom(31)
