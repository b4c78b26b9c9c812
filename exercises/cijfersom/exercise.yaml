# Rules about how the code works, and a teacher's hint on a case.
format: 1
title: {nl: De cijfersom, en: The digit sum}
statement: statement.md
reference: reference.py
functions:
  cijfersom:
    require: [recursion]
    cases: |
      >>> cijfersom(7)  # hint: Een getal van één cijfer is zijn eigen cijfersom. Daar stopt de recursie.
      7
      >>> cijfersom(1984)  # hint: Met getal % 10 krijg je het laatste cijfer, en met getal // 10 de rest van het getal.
      22
    hidden: |
      >>> cijfersom(10000)
      >>> cijfersom(987654321987654321987)
    generate: &getallen
      count: 50
      args:
        getal: integers(0, 20) | integers(0, 9999)
  eindcijfer:
    require: [loop, cijfersom]
    cases: |
      >>> eindcijfer(16)
      7
      >>> eindcijfer(1984)  # hint: Eén keer de cijfersom nemen is niet altijd genoeg.
      4
    hidden: |
      >>> eindcijfer(19999999999999999999999)
      >>> eindcijfer(100000)
    generate: *getallen
