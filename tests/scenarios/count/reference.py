def tel(reeks, grens):
    return sum(x > grens for x in reeks)
