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
    mistakes:
      - code: |
          def delen(reeks):
              return list(reeks[::2]) + list(reeks[1::2])
        summary:
          nl: slaat alleen in de eerste ronde kaarten over
          en: skips cards in the first round only
        message:
          nl: >-
            De eerste ronde door de stapel klopt. Daarna leg je de rest in één keer op tafel. Maar ook van die kaarten
            gaat er telkens één op tafel en één onder de stapel, tot hij leeg is.
          en: >-
            The first round through the stack is right. After that you put the rest on the table in one go. But of
            those cards too, one goes on the table and one under the stack, until it is empty.
      - code: |
          def delen(reeks):
              stapel, tafel = list(reeks), []
              while stapel:
                  stapel.append(stapel.pop(0))
                  tafel.append(stapel.pop(0))
              return tafel
        summary:
          nl: steekt eerst een kaart onder de stapel
          en: first puts a card under the stack
        message:
          nl: >-
            Je steekt eerst een kaart onder de stapel, en legt er dan pas een op tafel. Wat gebeurt er volgens de
            opgave met de allereerste kaart?
          en: >-
            You first put a card under the stack, and only then one on the table. What happens to the very first card
            in the statement?
      - code: |
          def delen(reeks):
              stapel, tafel = list(reeks), []
              while stapel:
                  tafel.append(stapel.pop())
                  stapel = stapel[-1:] + stapel[:-1]
              return tafel
        summary:
          nl: deelt vanaf de onderste kaart
          en: deals from the bottom card
        message:
          nl: >-
            Je deelt vanaf de verkeerde kant van de stapel. De bovenste kaart staat vooraan in de reeks. Welke kaart
            neem jij als eerste?
          en: >-
            You deal from the wrong end of the stack. The top card is at the front of the sequence. Which card do you
            take first?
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
    mistakes:
      - code: |
          def polka(reeks):
              return delen(reeks)
        summary:
          nl: deelt de stapel in plaats van hem klaar te leggen
          en: deals the stack instead of preparing it
        message:
          nl: >-
            Je `polka` geeft hetzelfde als `delen`, maar moet net het omgekeerde doen. Je krijgt de volgorde op tafel,
            en zoekt de stapel: `delen(polka(reeks))` geeft de kaarten van `reeks` terug.
          en: >-
            Your `polka` gives the same as `delen`, but has to do just the opposite. You get the order on the table,
            and look for the stack: `delen(polka(reeks))` gives back the cards of `reeks`.
      - code: |
          def polka(reeks):
              stapel, helft = list(reeks), (len(reeks) + 1) // 2
              stapel[::2], stapel[1::2] = reeks[:helft], reeks[helft:]
              return stapel
        summary:
          nl: slaat alleen in de eerste ronde stippen over
          en: skips dots in the first round only
        message:
          nl: >-
            De eerste helft van de kaarten ligt goed. Daarna vul je de vrije plaatsen gewoon van links naar rechts.
            Maar ook in de volgende rondes sla je telkens één vrije stip over.
          en: >-
            The first half of the cards is in the right place. After that you simply fill the free places from left to
            right. But in the later rounds too, you skip one free dot each time.
      - code: |
          def polka(reeks):
              stapel = []
              for kaart in reversed(reeks):
                  stapel.insert(0, kaart)
                  stapel.insert(0, stapel.pop())
              return stapel
        summary:
          nl: zet de hele stapel één plaats te ver
          en: puts the whole stack one place too far
        message:
          nl: >-
            Al je kaarten liggen één plaats te ver, en de onderste ligt bovenaan. De kaart die als eerste op tafel
            komt, moet bovenaan liggen. Sla je één keer te veel een kaart of een stip over?
          en: >-
            All your cards lie one place too far, and the bottom one is on top. The card that comes on the table first
            has to be on top. Do you skip a card or a dot once too often?
