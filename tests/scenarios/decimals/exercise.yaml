format: 1
reference: reference.py
limits: {seconds: 0.2}
program:
  compare: {decimals: 2}
  cases:
    - stdin: '10'
