format: 1
reference: reference.py
limits: {seconds: 0.2}
functions:
  sorteer:
    forbid: [.sort]
    require: [loop]
    cases:
      - call: sorteer('in.txt', 'uit.txt')
        files:
          in.txt: "peer\nappel\n"
        writes: [uit.txt]
