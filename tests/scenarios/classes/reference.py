class Stapel:
    def __init__(self, naam):
        self.naam = naam
        self.dingen = []

    def leg(self, ding):
        self.dingen.append(ding)

    def hoogte(self):
        return len(self.dingen)
