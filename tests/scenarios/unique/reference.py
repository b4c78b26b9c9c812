def uniek(reeks):
    return list(dict.fromkeys(reeks))
