format: 1
title: {nl: Ducci-reeksen, en: Ducci sequences}
statement: statement.md
reference: reference.py
functions:
  volgende:
    aliases: [next]
    points: 3
    cases: |
      >>> volgende([32, 9, 14, 3])
      (23, 5, 11, 29)
      >>> volgende((1, 2, 1, 2, 1, 0))
      (1, 1, 1, 1, 1, 1)
      >>> volgende((1, 2, 1, 2, 1, 1))
      (1, 1, 1, 1, 0, 0)
    hidden: |
      >>> volgende([731])
      >>> volgende((58, 204))
      >>> volgende([0, 0, 0, 0, 0, 0, 0, 0])
      >>> volgende((46, 46, 17, 46, 17))
      >>> volgende([1000, 653, 20, 999, 0, 87, 87, 412, 5, 64, 300, 71])
      >>> volgende((1000003, 3, 77))
    # At most seven small numbers: no sequence is longer than a hundred tuples.
    generate: &kleine_kringen
      count: 60
      args:
        reeks: >-
          lists(one_of(integers(0, 3), integers(0, 20)), min_size=1, max_size=7)
          .flatmap(lambda getallen: sampled_from([getallen, tuple(getallen)]))
  ducci:
    points: 4
    cases: |
      >>> ducci([32, 9, 14, 3])
      ((32, 9, 14, 3), (23, 5, 11, 29), (18, 6, 18, 6), (12, 12, 12, 12), (0, 0, 0, 0))
      >>> ducci((1, 2, 1, 2, 1, 0))
      ((1, 2, 1, 2, 1, 0), (1, 1, 1, 1, 1, 1), (0, 0, 0, 0, 0, 0))
      >>> ducci((1, 2, 1, 2, 1, 1))
      ((1, 2, 1, 2, 1, 1), (1, 1, 1, 1, 0, 0), (0, 0, 0, 1, 0, 1), (0, 0, 1, 1, 1, 1), (0, 1, 0, 0, 0, 1), (1, 1, 0, 0, 1, 1), (0, 1, 0, 1, 0, 0), (1, 1, 1, 1, 0, 0))
    hidden: |
      >>> ducci([731])
      >>> ducci((0, 0, 0, 0, 0, 0, 0, 0))
      >>> ducci([0, 41, 41])
      >>> ducci((0, 0, 0, 27, 27))
      >>> ducci([0, 653, 1854, 4063])
      >>> ducci((25, 3, 38, 14, 7, 31, 9, 22))
      >>> ducci([1, 0, 0, 0, 0, 0, 0, 0, 0])
      >>> ducci((0, 1, 180))
    generate: *kleine_kringen
  periode:
    aliases: [period]
    points: 3
    cases: |
      >>> periode([32, 9, 14, 3])
      0
      >>> periode((1, 2, 1, 2, 1, 0))
      0
      >>> periode((1, 2, 1, 2, 1, 1))
      6
    hidden: |
      >>> periode([731])
      >>> periode((0, 0, 0, 0, 0, 0, 0, 0))
      >>> periode([0, 41, 41])
      >>> periode((0, 0, 0, 27, 27))
      >>> periode([34, 2, 19, 8, 27, 5, 11])
      >>> periode([1, 0, 0, 0, 0, 0, 0, 0, 0])
      >>> periode((4, 1, 0, 3, 2, 2, 5, 0, 1, 3))
      >>> periode((0, 1, 180))
    generate: *kleine_kringen
