# A class: steps that share a variable form one case.
format: 1
title: {nl: De spaarpot, en: The piggy bank}
statement: statement.md
reference: reference.py
classes:
  Spaarpot:
    cases: |
      >>> pot = Spaarpot(10)
      >>> pot.spaar(5)
      >>> pot.saldo
      15
      >>> pot.betaal(12)
      True
      >>> pot.betaal(4)
      False
      >>> pot.saldo
      3

      >>> van_amira = Spaarpot(1)
      >>> van_daan = Spaarpot(20)
      >>> van_daan.spaar(2)
      >>> van_amira.saldo  # hint: Elke spaarpot heeft een eigen saldo. Bewaar het in self.saldo.
      1
    hidden: |
      >>> pot = Spaarpot(250)
      >>> pot.spaar(30)
      >>> pot.spaar(20)
      >>> pot.betaal(300)
      >>> pot.betaal(1)
      >>> pot.saldo
    generate:
      count: 40
      args:
        begin: integers(0, 5)
        gespaard: integers(1, 5)
        prijs: integers(1, 10)
      session: |
        >>> pot = Spaarpot({begin})
        >>> pot.spaar({gespaard})
        >>> pot.betaal({prijs})
        >>> pot.saldo
