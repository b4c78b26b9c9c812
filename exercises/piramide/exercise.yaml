# A function that prints. Spaces at the end of a line are forgiven; those at its start count.
format: 1
title: {nl: Een piramide, en: A pyramid}
statement: statement.md
reference: reference.py
functions:
  piramide:
    cases: |
      >>> piramide(3, '*')
        *
       ***
      *****
      >>> piramide(1, '#')
      #
    hidden: |
      >>> piramide(12, '@')
    generate:
      count: 20
      args:
        hoogte: integers(1, 10)
        teken: sampled_from('*#o')
