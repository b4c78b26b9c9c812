# A program that reads its input. Prompts are free, and numbers count to two decimals.
format: 1
title: {nl: Het gemiddelde, en: The average}
statement: statement.md
reference: reference.py
program:
  compare: {decimals: 2}
  cases:
    - stdin: |
        3
        12
        15
        8
      stdout: |
        Gemiddelde: 11.67
        Geslaagd
    - stdin: |
        2
        4
        13
      stdout: |
        Gemiddelde: 8.5
        Niet geslaagd
  hidden:
    - stdin: "4\n7\n13\n20\n0"
    - stdin: "7\n10\n10\n9\n10\n10\n10\n10"
  generate:
    count: 40
    args:
      scores: lists(integers(0, 20), min_size=1, max_size=6)
      aantal: just(len(scores))
    stdin: |
      {aantal}
      {scores}
