format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  uniek:
    cases: |
      >>> uniek([])
      >>> uniek([4])
      >>> uniek([2, 1])
      >>> uniek([3, 1, 3, 2])
      >>> uniek([5, 5, 5, 9, 7, 8])
      >>> uniek((4, 6, 6, 5))
