def is_deler(case):
    if case.actual == 0:
        return False
    return 1 < case.actual < 12 and 12 % case.actual == 0 or {"nl": "Dat is geen echte deler.", "en": "No divisor."}
