# A program with command-line arguments and an exit code.
format: 1
title: {nl: Deling met rest, en: Division with remainder}
statement: statement.md
reference: reference.py
program:
  cases:
    - args: [17, 5]
      stdout: 3 rest 2
    - args: [8, 0]
      stdout: Delen door nul kan niet.
      exit_code: 1
    - args: [8]
      stdout: Geef twee getallen.
      exit_code: 2
  hidden:
    - args: [100000000000000000007, 3]
    - args: []
    - args: [9, 0, 4]
  generate:
    count: 40
    args:
      getallen: lists(integers(0, 3) | integers(0, 50), min_size=2, max_size=2) | lists(integers(0, 9), max_size=4)
    argv: ["{getallen}"]
