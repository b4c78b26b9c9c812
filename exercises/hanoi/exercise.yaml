format: 1
title: {nl: De torens van Hanoi, en: The towers of Hanoi}
statement: statement.md
reference: reference.py
functions:
  aantal_zetten:
    points: 2
    cases: |
      >>> aantal_zetten(1)
      1
      >>> aantal_zetten(2)
      3
      >>> aantal_zetten(3)
      7
      >>> aantal_zetten(4)
      15
      >>> aantal_zetten(5)
      31
      >>> aantal_zetten(6)
      63
      >>> aantal_zetten(7)
      127
      >>> aantal_zetten(8)
      255
      >>> aantal_zetten(64)
      18446744073709551615
    hidden: |
      >>> aantal_zetten(19)
      >>> aantal_zetten(54)
      >>> aantal_zetten(63)
      >>> aantal_zetten(97)
    generate:
      count: 25
      args:
        n: integers(1, 70)
  hanoi:
    points: 4
    check: checks.py:hanoi
    cases: |
      >>> hanoi(1)
      [('A', 'C')]
      >>> hanoi(2)
      [('A', 'B'), ('A', 'C'), ('B', 'C')]
    hidden: |
      >>> hanoi(9)
      >>> hanoi(12)
    generate:
      count: 8
      args:
        n: integers(1, 8)
  tweekleuren:
    points: 4
    check: checks.py:tweekleuren
    limits: {seconds: 4}
    cases: |
      >>> tweekleuren(1)
      [('A', 'C'), ('B', 'A'), ('C', 'B')]
    hidden: |
      >>> tweekleuren(3)
    # The largest is not hidden, so that a search that is too slow is told so.
    generate:
      count: 4
      args:
        n: integers(1, 4)
