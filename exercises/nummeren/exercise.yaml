# A function that reads one file and writes another.
format: 1
title: {nl: Regels nummeren, en: Numbering lines}
statement: statement.md
reference: reference.py
functions:
  nummer_regels:
    cases:
      - call: nummer_regels('lijstje.txt', 'genummerd.txt')
        files: [lijstje.txt]
        returns: 3
        writes:
          genummerd.txt: |
            1. brood
            2. jonge kaas
            3. appels
      - call: nummer_regels('kort.txt', 'oud.txt')
        files:
          kort.txt: melk
          oud.txt: Dit stond er al.
        returns: 1
        writes:
          oud.txt: 1. melk
        hint: Wat al in het doel stond, moet verdwijnen. De laatste regel van de bron heeft hier geen regeleinde.
    hidden:
      - call: nummer_regels('maanden.txt', 'jaar.txt')
        files:
          maanden.txt: "jan\nfeb\nmrt\napr\nmei\njun\njul\naug\nsep\nokt\nnov\ndec\n"
        writes: [jaar.txt]
    generate:
      count: 25
      args:
        bron: just('in.txt')
        doel: just('uit.txt')
        regels: lists(sampled_from(['ei', 'melk', 'rode ui']), max_size=5)
      files:
        in.txt: |
          {regels}
      writes: [uit.txt]
