format: 1
title: Polka Dot
statement: statement.md
reference: reference.py
functions:
  delen:
    aliases: [deal]
    points: 5
    arguments: unchanged
    cases: |
      >>> delen((0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10))
      [0, 2, 4, 6, 8, 10, 3, 7, 1, 9, 5]
      >>> delen([0, 8, 1, 6, 2, 10, 3, 7, 4, 9, 5])
      [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
      >>> delen('ABCDEFGHIJKLMOP')
      ['A', 'C', 'E', 'G', 'I', 'K', 'M', 'P', 'D', 'H', 'L', 'B', 'J', 'F', 'O']
      >>> delen('ALBICODJEMFKGPH')
      ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K', 'L', 'M', 'O', 'P']
    hidden: |
      >>> delen(['harten aas'])
      >>> delen((71, 38))
      >>> delen('MISSISSIPPI')
      >>> delen('w.w-w_ *?x#X0.nl')
      >>> delen([None, 0, '', '.', False, -1, None, 0, '', '.', 52, 53])
      >>> delen(([1, 2], (), [], 'klaveren', 2.5, (3, 4)))
      >>> delen([17, 4, 29, 4, 8, 23, 42, 16, 15, 4, 31, 2, 19, 27, 11, 6, 35, 9, 21, 13, 40, 1, 25, 33, 7, 38, 12, 30, 5, 22, 36, 10, 28])
    # The empty stacks and the cards that beginners use as placeholders are here, where a student gets to see them.
    generate: &stapels
      count: 90
      args:
        reeks: >-
          one_of(
            lists(integers(0, 9), max_size=10),
            text('ABCDE.', max_size=10),
            lists(sampled_from([1, 2, 3, 0, None, '', '.', -1]), max_size=8),
            lists(sampled_from([1, 2, 3, 0, None, '', '.', -1]), max_size=8).map(tuple),
          )
  polka:
    points: 5
    arguments: unchanged
    cases: |
      >>> polka((0, 2, 4, 6, 8, 10, 3, 7, 1, 9, 5))
      [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
      >>> polka([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10])
      [0, 8, 1, 6, 2, 10, 3, 7, 4, 9, 5]
      >>> polka('ACEGIKMPDHLBJFO')
      ['A', 'B', 'C', 'D', 'E', 'F', 'G', 'H', 'I', 'J', 'K', 'L', 'M', 'O', 'P']
      >>> polka('ABCDEFGHIJKLMOP')
      ['A', 'L', 'B', 'I', 'C', 'O', 'D', 'J', 'E', 'M', 'F', 'K', 'G', 'P', 'H']
    hidden: |
      >>> polka(['harten aas'])
      >>> polka((71, 38))
      >>> polka('MISSISSIPPI')
      >>> polka('.-_ *?x#Xo0•abcdefghijklmnop')
      >>> polka([None, 0, '', '.', False, -1, 'stip', 'leeg', 'None', 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61])
      >>> polka(([], (), [1, 2], 'klaveren', 2.5, (3, 4)))
      >>> polka([17, 4, 29, 4, 8, 23, 42, 16, 15, 4, 31, 2, 19, 27, 11, 6, 35, 9, 21, 13, 40, 1, 25, 33, 7, 38, 12, 30, 5, 22, 36, 10, 28])
    generate: *stapels
