def minuten(uur, minuut):
    if not (0 <= uur < 24 and 0 <= minuut < 60):
        raise ValueError("ongeldig tijdstip")
    return 60 * uur + minuut
