"""Invented programs that are as unlike as different students' are: the same kinds of lines, put together by chance."""

import random

NAMES = [
    "getal",
    "rij",
    "som",
    "aantal",
    "woord",
    "lijst",
    "totaal",
    "teller",
    "waarde",
    "index",
    "resultaat",
    "rest",
    "kleinste",
    "grootste",
    "tekst",
    "stap",
]
WORDS = "geef een getal de som is fout klaar opnieuw probeer lijst leeg einde totaal naam".split()  # noqa: SIM905
FORMS = (
    "{} + {}", "{} - {}", "{} * {}", "{} // {}", "{} % {}", "len({})", "max({}, {})", "min({}, {})", "abs({})",
    "sum({})", "sorted({})", "int({})", "round({}, {})", "x[{}]", "x[{}:{}]", "x.count({})", "x.index({})", "[{}, {}]",
)  # fmt: skip


def program(seed, functions=4):
    rng = random.Random(str(seed))

    def expression(names, depth=2):
        if not depth:
            return rng.choice([*names, *names, "0", "1", "2"])
        parts = (expression(names, rng.randrange(depth)) for _ in range(2))
        return (
            rng.choice(FORMS)
            .replace("x[", f"{rng.choice(names)}[")
            .replace("x.", f"{rng.choice(names)}.")
            .format(*parts)
        )

    def block(names, depth):
        lines = []
        for _ in range(rng.randint(2, 3) if depth == 2 else rng.randint(1, 2)):
            name, kind = rng.choice(names), rng.randrange(6 if depth else 3)
            if kind < 3:
                said = " ".join(rng.sample(WORDS, 2))
                lines.append(
                    (f"{name} += ", f"{name} = ", f"print('{said}', ")[kind] + expression(names) + ")" * (kind == 2)
                )
                continue
            test = f"{expression(names, 1)} {rng.choice(['<', '==', '>=', 'in'])} {name}"
            lines.append((f"for {rng.choice(NAMES)} in range({name}):", f"if {test}:", f"while {test}:")[kind - 3])
            lines += [f"    {line}" for line in block(names, depth - 1)]
        return lines

    lines = []
    for number in range(functions):
        *parameters, local = names = rng.sample(NAMES, rng.randint(2, 4))
        body = [f"{local} = {expression(parameters)}", *block(names, 2), f"return {local}, {expression(names)}"]
        lines += [f"def deel{number}({', '.join(parameters)}):", *(f"    {line}" for line in body), ""]
    return "\n".join(lines)


def honest_class(size=20, seed=""):
    return {f"s{number:02}": program(f"{seed}{number}") for number in range(size)}
