def cijfersom(getal):
    if getal < 10:
        return getal
    return getal % 10 + cijfersom(getal // 10)


def eindcijfer(getal):
    while getal >= 10:
        getal = cijfersom(getal)
    return getal
