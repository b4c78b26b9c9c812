format: 1
title: {nl: De torens van Hanoi, en: The towers of Hanoi}
statement: statement.md
reference: reference.py
functions:
  aantal_zetten:
    points: 2
    cases: |
      >>> aantal_zetten(1)
      1
      >>> aantal_zetten(2)
      3
      >>> aantal_zetten(3)
      7
      >>> aantal_zetten(4)
      15
      >>> aantal_zetten(5)
      31
      >>> aantal_zetten(6)
      63
      >>> aantal_zetten(7)
      127
      >>> aantal_zetten(8)
      255
      >>> aantal_zetten(64)
      18446744073709551615
    hidden: |
      >>> aantal_zetten(19)
      >>> aantal_zetten(54)
      >>> aantal_zetten(63)
      >>> aantal_zetten(97)
    generate:
      count: 25
      args:
        n: integers(1, 70)
    mistakes:
      - code: |
          def aantal_zetten(n):
              return 2 ** (n - 1)
        summary:
          nl: verdubbelt, maar telt de zet van de grootste schijf niet
          en: doubles, but leaves out the move of the largest disc
        message:
          nl: >-
            Met één schijf meer verdubbelt jouw aantal precies. Maar je verplaatst de kleinere toren twee keer, en
            daartussen ook nog de grootste schijf. Waar tel je die zet?
          en: >-
            With one more disc, your number exactly doubles. But you move the smaller tower twice, and in between the
            largest disc as well. Where do you count that move?
      - code: |
          def aantal_zetten(n):
              return 2 * n - 1
        summary:
          nl: vermenigvuldigt met 2 in plaats van een macht te nemen
          en: multiplies by 2 instead of taking a power
        message:
          nl: >-
            Bij jou komen er per schijf twee zetten bij. Volgens de formule wordt het vorige aantal zetten verdubbeld,
            en niet het aantal schijven. Schrijf de aantallen voor 1 tot en met 5 schijven eens op: welk patroon zie
            je?
          en: >-
            Your number grows by two moves for each disc. The formula doubles the previous number of moves, and not
            the number of discs. Write down the numbers for 1 to 5 discs: which pattern do you see?
      - code: |
          def aantal_zetten(n):
              return int(2.0**n - 1)
        summary:
          nl: rekent met kommagetallen, die bij veel schijven afronden
          en: calculates with floats, which round for many discs
        message:
          nl: >-
            Voor kleine torens klopt je antwoord, maar bij grote zit je er net naast. Dat gebeurt als je met
            kommagetallen rekent, zoals `math.pow` doet: die bewaren maar zo'n 16 cijfers. Kun je met alleen gehele
            getallen rekenen?
          en: >-
            For small towers your answer is right, but for large ones it is just off. That happens when you calculate
            with floats, as `math.pow` does: they keep only about 16 digits. Can you calculate with whole numbers
            alone?
  hanoi:
    points: 4
    check: checks.py:hanoi
    cases: |
      >>> hanoi(1)
      [('A', 'C')]
      >>> hanoi(2)
      [('A', 'B'), ('A', 'C'), ('B', 'C')]
    hidden: |
      >>> hanoi(9)
      >>> hanoi(12)
    generate:
      count: 8
      args:
        n: integers(1, 8)
    mistakes:
      - code: |
          def hanoi(n, van="A", naar="B", via="C"):
              return [*hanoi(n - 1, van, via, naar), (van, naar), *hanoi(n - 1, via, naar, van)] if n else []
        summary:
          nl: brengt de toren naar B in plaats van naar C
          en: takes the tower to B instead of C
        message:
          nl: >-
            Je toren verhuist netjes, maar naar pin B. Hij moet naar C, en B is de hulppin. Verwissel je die twee
            ergens, bijvoorbeeld bij de eerste aanroep?
          en: >-
            Your tower moves neatly, but to peg B. It has to go to C, and B is the spare peg. Do you swap those two
            somewhere, for instance in the first call?
      - code: |
          def hanoi(n, van="A", naar="C", via="B"):
              return [*hanoi(n - 1, van, via, naar), (van, naar), *hanoi(n - 1, via, van, naar)] if n else []
        summary:
          nl: zet de kleinere toren terug op de beginpin
          en: puts the smaller tower back on the first peg
        message:
          nl: >-
            Je zet de kleinere toren goed opzij en verplaatst de grootste schijf. Maar daarna gaat de kleinere toren
            terug naar de pin waar hij vandaan kwam. Op welke pin moet hij terechtkomen?
          en: >-
            You put the smaller tower aside and move the largest disc. But then the smaller tower goes back to the peg
            that it came from. On which peg should it end up?
      - code: |
          def hanoi(n, van="A", naar="C", via="B"):
              return [*hanoi(n - 1, van, naar, via), (van, naar), *hanoi(n - 1, via, naar, van)] if n else []
        summary:
          nl: zet de kleinere toren opzij op de doelpin
          en: puts the smaller tower aside on the target peg
        message:
          nl: >-
            Je zet de kleinere toren opzij op de pin waar de grootste schijf naartoe moet. Die kan er dan niet meer
            op. Welke pin is nog vrij?
          en: >-
            You put the smaller tower aside on the peg where the largest disc has to go. That disc then no longer
            fits. Which peg is still free?
  tweekleuren:
    points: 4
    check: checks.py:tweekleuren
    limits: {seconds: 4}
    cases: |
      >>> tweekleuren(1)
      [('A', 'C'), ('B', 'A'), ('C', 'B')]
    hidden: |
      >>> tweekleuren(3)
    # The largest is not hidden, so that a search that is too slow is told so.
    generate:
      count: 4
      args:
        n: integers(1, 4)
