format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  f:
    cases: |
      >>> f([4, 9, 1])
