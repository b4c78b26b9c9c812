# A function that must raise an exception. The message counts where a case states one.
format: 1
title: {nl: Minuten na middernacht, en: Minutes past midnight}
statement: statement.md
reference: reference.py
functions:
  minuten:
    cases: |
      >>> minuten(8, 30)
      510
      >>> minuten(25, 10)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
    hidden: |
      >>> minuten(23, 59)
      >>> minuten(24, 0)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
      >>> minuten(11, 60)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
      >>> minuten(3, 75)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
      >>> minuten(-1, 45)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
      >>> minuten(17, -1)
      Traceback (most recent call last):
      ValueError: ongeldig tijdstip
    generate:
      count: 60
      args:
        uur: integers(-2, 26)
        minuut: integers(-2, 2) | integers(0, 62)
