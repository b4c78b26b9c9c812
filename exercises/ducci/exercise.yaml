format: 1
title: {nl: Ducci-reeksen, en: Ducci sequences}
statement: statement.md
reference: reference.py
functions:
  volgende:
    aliases: [next]
    points: 3
    cases: |
      >>> volgende([32, 9, 14, 3])
      (23, 5, 11, 29)
      >>> volgende((1, 2, 1, 2, 1, 0))
      (1, 1, 1, 1, 1, 1)
      >>> volgende((1, 2, 1, 2, 1, 1))
      (1, 1, 1, 1, 0, 0)
    hidden: |
      >>> volgende([731])
      >>> volgende((58, 204))
      >>> volgende([0, 0, 0, 0, 0, 0, 0, 0])
      >>> volgende((46, 46, 17, 46, 17))
      >>> volgende([1000, 653, 20, 999, 0, 87, 87, 412, 5, 64, 300, 71])
      >>> volgende((1000003, 3, 77))
    # At most seven small numbers: no sequence is longer than a hundred tuples.
    generate: &kleine_kringen
      count: 60
      args:
        reeks: >-
          lists(one_of(integers(0, 3), integers(0, 20)), min_size=1, max_size=7)
          .flatmap(lambda getallen: sampled_from([getallen, tuple(getallen)]))
    mistakes:
      - code: |
          def volgende(reeks):
              return tuple(abs(reeks[i] - reeks[i + 1]) for i in range(len(reeks) - 1))
        summary:
          nl: vergeet het verschil tussen het laatste en het eerste getal
          en: forgets the difference between the last number and the first
        message:
          nl: >-
            Je resultaat is telkens één getal te kort. De getallen staan in een kring, dus ook het laatste getal heeft
            een volgende buur. Welke is dat?
          en: >-
            Your result is always one number short. The numbers stand in a circle, so the last one has a next
            neighbour too. Which one is that?
      - code: |
          def volgende(reeks):
              return tuple(reeks[i] - reeks[(i + 1) % len(reeks)] for i in range(len(reeks)))
        summary:
          nl: laat het minteken staan
          en: keeps the minus sign
        message:
          nl: >-
            Je trekt de juiste buren van elkaar af, maar soms is het verschil negatief. Hoe krijg je een verschil
            zonder minteken?
          en: >-
            You subtract the right neighbours, but sometimes the difference is negative. How do you get a difference
            without a minus sign?
      - code: |
          def volgende(reeks):
              return tuple(abs(reeks[i] - reeks[i - 1]) for i in range(len(reeks)))
        summary:
          nl: neemt de vorige buur in plaats van de volgende
          en: takes the previous neighbour instead of the next
        message:
          nl: >-
            Je verschillen kloppen, maar ze staan één plaats te ver: je begint met het verschil tussen het laatste en
            het eerste getal. Welke twee getallen geven volgens de opgave het eerste verschil?
          en: >-
            Your differences are right, but they stand one place too far: you start with the difference between the
            last number and the first. Which two numbers give the first difference in the statement?
  ducci:
    points: 4
    cases: |
      >>> ducci([32, 9, 14, 3])
      ((32, 9, 14, 3), (23, 5, 11, 29), (18, 6, 18, 6), (12, 12, 12, 12), (0, 0, 0, 0))
      >>> ducci((1, 2, 1, 2, 1, 0))
      ((1, 2, 1, 2, 1, 0), (1, 1, 1, 1, 1, 1), (0, 0, 0, 0, 0, 0))
      >>> ducci((1, 2, 1, 2, 1, 1))
      ((1, 2, 1, 2, 1, 1), (1, 1, 1, 1, 0, 0), (0, 0, 0, 1, 0, 1), (0, 0, 1, 1, 1, 1), (0, 1, 0, 0, 0, 1), (1, 1, 0, 0, 1, 1), (0, 1, 0, 1, 0, 0), (1, 1, 1, 1, 0, 0))
    hidden: |
      >>> ducci([731])
      >>> ducci((0, 0, 0, 0, 0, 0, 0, 0))
      >>> ducci([0, 41, 41])
      >>> ducci((0, 0, 0, 27, 27))
      >>> ducci([0, 653, 1854, 4063])
      >>> ducci((25, 3, 38, 14, 7, 31, 9, 22))
      >>> ducci([1, 0, 0, 0, 0, 0, 0, 0, 0])
      >>> ducci((0, 1, 180))
    generate: *kleine_kringen
    mistakes:
      - code: |
          def ducci(reeks):
              rij = [tuple(reeks)]
              while any(rij[-1]) and rij[-1] not in rij[:-1]:
                  rij.append(volgende(rij[-1]))
              return tuple(rij[1:])
        summary:
          nl: laat de gegeven kring weg
          en: leaves out the given circle
        message:
          nl: >-
            Je reeks begint een stap te laat. De kring die je krijgt, is zelf het eerste tuple van de reeks.
          en: >-
            Your sequence starts one step late. The circle that you are given is itself the first tuple of the
            sequence.
      - code: |
          def ducci(reeks):
              rij = []
              kring = tuple(reeks)
              while any(kring) and kring not in rij:
                  rij.append(kring)
                  kring = volgende(kring)
              return tuple(rij)
        summary:
          nl: laat de laatste kring weg
          en: leaves out the last circle
        message:
          nl: >-
            Je stopt op het juiste moment, maar de kring waarbij je stopt, ontbreekt. Die met alleen nullen, of die je
            al eerder had, hoort ook nog in de reeks.
          en: >-
            You stop at the right moment, but the circle at which you stop is missing. The one with only zeros, or the
            one that you had before, belongs in the sequence too.
      - code: |
          def ducci(reeks):
              rij = [tuple(reeks)]
              while any(rij[-1]) and volgende(rij[-1]) not in rij:
                  rij.append(volgende(rij[-1]))
              return tuple(rij)
        summary:
          nl: laat de kring die terugkomt weg
          en: leaves out the circle that comes back
        message:
          nl: >-
            Een reeks die op nullen eindigt, klopt. Komt er een kring terug, dan stop je net te vroeg: die kring staat
            twee keer in de reeks, de tweede keer als laatste.
          en: >-
            A sequence that ends in zeros is right. When a circle comes back, you stop just too early: that circle is
            in the sequence twice, the second time as the last.
      - code: |
          def ducci(reeks):
              rij = [tuple(reeks)]
              while rij[-1] not in rij[:-1]:
                  rij.append(volgende(rij[-1]))
              return tuple(rij)
        summary:
          nl: stopt niet bij de eerste kring met alleen nullen
          en: does not stop at the first circle of zeros
        message:
          nl: >-
            De kring met alleen nullen staat twee keer in je reeks. Er zijn twee redenen om te stoppen: een kring die
            je al had, en een kring met alleen nullen. Let je op allebei?
          en: >-
            The circle with only zeros is in your sequence twice. There are two reasons to stop: a circle that you had
            before, and a circle with only zeros. Do you look out for both?
  periode:
    aliases: [period]
    points: 3
    cases: |
      >>> periode([32, 9, 14, 3])
      0
      >>> periode((1, 2, 1, 2, 1, 0))
      0
      >>> periode((1, 2, 1, 2, 1, 1))
      6
    hidden: |
      >>> periode([731])
      >>> periode((0, 0, 0, 0, 0, 0, 0, 0))
      >>> periode([0, 41, 41])
      >>> periode((0, 0, 0, 27, 27))
      >>> periode([34, 2, 19, 8, 27, 5, 11])
      >>> periode([1, 0, 0, 0, 0, 0, 0, 0, 0])
      >>> periode((4, 1, 0, 3, 2, 2, 5, 0, 1, 3))
      >>> periode((0, 1, 180))
    generate: *kleine_kringen
    mistakes:
      - code: |
          def periode(reeks):
              rij = ducci(reeks)
              return len(rij) - 1 if any(rij[-1]) else 0
        summary:
          nl: telt ook de stappen vóór de herhaling mee
          en: also counts the steps before the repetition
        message:
          nl: >-
            Je telt alle stappen vanaf het begin van de reeks. De kring die terugkomt, is niet altijd de eerste. Vanaf
            welke plaats moet je dus tellen?
          en: >-
            You count all steps from the start of the sequence. The circle that comes back is not always the first. So
            from which place should you count?
      - code: |
          def periode(reeks):
              rij = ducci(reeks)
              return len(rij) - rij.index(rij[-1]) if any(rij[-1]) else 0
        summary:
          nl: telt de kringen in plaats van de stappen
          en: counts the circles instead of the steps
        message:
          nl: >-
            Je periode is één te groot: je telt de kring die terugkomt twee keer mee. Tel de stappen tussen de eerste
            en de tweede keer.
          en: >-
            Your period is one too large: you count the circle that comes back twice. Count the steps between the
            first time and the second.
      - code: |
          def periode(reeks):
              rij = ducci(reeks)
              return len(rij) - 1 - rij.index(rij[-1]) or 1
        summary:
          nl: geeft periode 1 bij een reeks die op nullen eindigt
          en: gives period 1 for a sequence that ends in zeros
        message:
          nl: >-
            Eindigt de reeks op alleen nullen, dan geef je 1. Die kring komt inderdaad na één stap terug, maar de
            opgave spreekt daar iets anders voor af. Wat?
          en: >-
            When the sequence ends in zeros, you give 1. That circle does come back after one step, but the statement
            has another rule for it. Which?
