class Spaarpot:
    def __init__(self, saldo):
        self.saldo = saldo

    def spaar(self, bedrag):
        self.saldo += bedrag

    def betaal(self, bedrag):
        if bedrag > self.saldo:
            return False
        self.saldo -= bedrag
        return True
