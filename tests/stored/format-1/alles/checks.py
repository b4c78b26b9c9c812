def deelt(case):
    return case.actual >= case.data and case.args[0] % case.actual == 0
