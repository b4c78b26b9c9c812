class Rekening:
    def __init__(self, naam, saldo=0):
        self.naam = naam
        self.saldo = saldo
        self.verrichtingen = []

    def stort(self, bedrag):
        self.saldo += bedrag
        self.verrichtingen.append(bedrag)

    def haal_af(self, bedrag):
        if bedrag > self.saldo:
            return False
        self.saldo -= bedrag
        return True

    def __str__(self):
        return f"{self.naam}: {self.saldo} euro"
