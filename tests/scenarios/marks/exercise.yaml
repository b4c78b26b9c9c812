format: 1
reference: reference.py
limits: {seconds: 0.2}
program:
  cases:
    - stdin: "12\n9\n15\nstop\n"
    - stdin: "10\nstop\n"
    - stdin: "4\n7\nstop\n"
