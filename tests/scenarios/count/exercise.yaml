format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  tel:
    cases: |
      >>> tel([], 3)
      >>> tel([5], 3)
      >>> tel([1, 7, 8], 3)
      >>> tel([3, 4, 5, 6], 3)
      >>> tel([9, 9, 9, 9, 9], 1)
      >>> tel([1, 2], 5)
      >>> tel([12, 30, 7, 2], 6)
      >>> tel([8, 6], 2)
    hidden: |
      >>> tel([731, 733], 732)
      >>> tel([-977], -978)
