format: 1
functions:
  dubbel:
    cases: |
      >>> dubbel(2)
      4
      >>> dubbel(3)
      6
