format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  beste:
    cases: |
      >>> beste([1, 5, 3], 2)
      >>> beste([4, 9, 9, 2], 3)
      >>> beste([2, 7, 7, 1], 2)
      >>> beste([3, 6, 8, 8, 5], 3)
      >>> beste([0, 4, 6, 6], 3)
      >>> beste([2, 1, 8, 5], 2)
  uniek:
    cases: |
      >>> uniek("a", "abb")
      >>> uniek("b", "abb")
      >>> uniek("c", "abb")
      >>> uniek("x", "xx")
      >>> uniek("x", "")
  heeft_uniek:
    cases: |
      >>> heeft_uniek("oog")
      >>> heeft_uniek("papa")
