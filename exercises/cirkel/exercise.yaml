# A float that may be a little off.
format: 1
title: {nl: De oppervlakte van een cirkel, en: The area of a circle}
statement: statement.md
reference: reference.py
functions:
  oppervlakte:
    compare: {tolerance: 0.01}
    cases: |
      >>> oppervlakte(2)
      3.14
      >>> oppervlakte(7.5)
      44.18
    hidden: |
      >>> oppervlakte(49.25)
      >>> oppervlakte(33)
    generate:
      count: 30
      args:
        diameter: integers(1, 50) | builds(round, floats(0.1, 50), just(1))
