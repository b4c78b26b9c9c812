format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  grootste:
    cases: |
      >>> grootste([4, 9, 1], 2)
    generate:
      count: 80
      args:
        reeks: lists(integers(-9, 9), min_size=1, max_size=6)
        k: integers(0, len(reeks))
  uniek_jarig:
    cases: |
      >>> uniek_jarig('mei', [('mei', 15), ('juni', 17)])
    generate:
      count: 60
      args:
        maand: sampled_from(['mei', 'juni', 'juli'])
        data: lists(tuples(sampled_from(['mei', 'juni', 'juli']), integers(1, 9)), min_size=1, max_size=4)
