# Results of every kind. This folder and the pack that was made from it are never edited.
format: 1
reference: reference.py
setup: |
  class Knoop:
      def __init__(self, waarde, rest=None):
          self.waarde, self.rest, self.info = waarde, rest, {"<naam: >": (waarde, "a > b")}
functions:
  verdubbel:
    arguments: compare
    cases: |
      >>> verdubbel(Knoop(1, Knoop(2.5)))
  btw:
    cases: |
      >>> print(btw(100))
      121.0
  energie:
    cases: |
      >>> energie(5e14)
  ruis:
    cases: |
      >>> ruis()
  rij:
    cases: |
      >>> rij(3)
      deque([0, 1, 2], maxlen=5)
      >>> dict.fromkeys(rij(2)).keys()
  paar:
    cases: |
      >>> paar()
      Paar(links=1, rechts=2)
  bewaar:
    cases:
      - {call: bewaar(), writes: [uit.bin]}
classes:
  Punt:
    cases: |
      >>> p = Punt(1, 2)
      >>> p.spiegel()
      Punt(2, 1)
      >>> print(p)
      (1, 2)
      >>> p.assen()
