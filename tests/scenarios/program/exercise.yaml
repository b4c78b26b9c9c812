format: 1
reference: reference.py
limits: {seconds: 0.2}
program:
  cases:
    - {stdin: "3\n4\n", exit_code: 0}
    - stdin: "10\n5\n"
