# A result whose items may come in any order.
format: 1
title: {nl: Alle delers, en: All divisors}
statement: statement.md
reference: reference.py
functions:
  delers:
    compare: {order: any}
    cases: |
      >>> delers(12)
      [1, 12, 2, 6, 3, 4]
      >>> delers(7)
      [1, 7]
    hidden: |
      >>> delers(1024)
      >>> delers(997)
      >>> delers(5040)
    generate:
      count: 40
      args:
        getal: integers(1, 100)
