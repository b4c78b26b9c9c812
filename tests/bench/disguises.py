"""Ways to hide that a program is a copy. Each takes its text, a random generator, and a stranger's program."""

import ast
import builtins
import copy
import io
import re
import tokenize

WORDS = [
    "item", "value", "result", "total", "data", "index", "count", "number", "entry", "element", "current", "temp",
    "output", "answer", "info", "record", "row", "key", "amount", "text", "line", "values", "items", "res", "acc",
    "pos", "idx", "val", "num", "lst", "arr", "out", "elem", "thing", "stuff", "new", "old", "first", "last", "final",
]  # fmt: skip
FILLER = [
    "please", "here", "now", "your", "this", "the", "a", "all", "our", "some", "next", "new", "is", "are", "with",
    "for", "give", "enter", "show", "done", "okay",
]  # fmt: skip
HELPERS = [
    "def {0}({1}):\n    return {1} * 2 + 1\n",
    "def {0}({1}):\n    {2} = 0\n    for k in {1}:\n        {2} += k\n    return {2}\n",
    "def {0}({1}, {2}):\n    if {1} > {2}:\n        return {1}\n    return {2}\n",
]
JUMPS = (ast.Return, ast.Continue, ast.Break)
OPPOSITE = {ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.Lt: ast.GtE, ast.GtE: ast.Lt, ast.Gt: ast.LtE, ast.LtE: ast.Gt}
OPPOSITE |= {ast.In: ast.NotIn, ast.NotIn: ast.In}
MIRROR = {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq, ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}


def new_name(rng, taken):
    while (name := "_".join(rng.sample(WORDS, rng.choice((1, 1, 2))))) in taken:
        pass
    taken.add(name)
    return name


def names_in(tree):
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


def code(text):
    return ast.parse(text).body


def on_tree(change):
    """The result is written anew, so it also loses its layout and its comments."""

    def disguise(text, rng, stranger):
        tree = ast.parse(text)
        change(tree, rng, stranger)
        return ast.unparse(ast.fix_missing_locations(tree)) + "\n"

    return disguise


def blocks(tree):
    for node in list(ast.walk(tree)):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(node, field, None), list) and block and not isinstance(node, ast.ClassDef):
                yield block


def replace_statements(tree, change):
    for block in reversed(list(blocks(tree))):
        block[:] = [new for statement in block for new in change(statement) or [statement]]


def verbatim(text, rng, stranger):
    return text


def renamed(text, rng, stranger):
    """In the text itself, so that layout and comments stay. A lone function keeps the name that was asked for."""
    nodes = list(ast.walk(ast.parse(text)))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    functions = {node.name for node in nodes if isinstance(node, ast.FunctionDef) and not node.name.startswith("__")}
    own |= functions if len(functions) > 1 else set()
    taken = set(re.findall(r"\w+", text))
    new = {name: new_name(rng, taken) for name in sorted(own - {"self", *dir(builtins), *dir(list), *dir(dict)})}
    return with_names(text, new)


def variables_of(text):
    """In a fixed order, and without parameters."""
    nodes = list(ast.walk(ast.parse(text)))
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return sorted(own - {node.arg for node in nodes if isinstance(node, ast.arg)} - {*dir(builtins), *dir(list)})


def variables_renamed(text, rng, stranger):
    """The parameters keep their names, and the variables get a classmate's as far as those go."""
    taken = set(re.findall(r"\w+", text))
    theirs = [name for name in variables_of(stranger) if name not in taken]
    taken.update(theirs)
    rng.shuffle(theirs)
    return with_names(text, {name: theirs.pop() if theirs else new_name(rng, taken) for name in variables_of(text)})


def numbered(text, rng, stranger):
    """As a tool renames, so that copies of different programs get the same names."""
    parameters = [node.arg for node in ast.walk(ast.parse(text)) if isinstance(node, ast.arg)]
    prefix = rng.choice(("v", "var_"))
    return with_names(text, {name: f"{prefix}{n}" for n, name in enumerate(parameters + variables_of(text))})


def commented(text, rng, stranger):
    """With stock phrases, which other copies get too."""
    stock = ("loop over the items", "check the condition", "return the result", "update the value", "helper step")
    return re.sub(r"(?m)^ *(?=\w)", lambda m: f"{m[0]}# {rng.choice(stock)}\n" * (rng.random() < 0.25) + m[0], text)


def with_helper(text, rng, stranger):
    """A function that nothing calls."""
    taken = set(re.findall(r"\w+", text))
    helper = rng.choice(HELPERS).format(*(new_name(rng, taken) for _ in range(3)))
    return rng.choice(("", "import math\n")) + rng.choice((helper + text, f"{text}\n{helper}"))


def with_names(text, new):
    lines = text.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(text).readline))):
        (row, start), (last, end) = token.start, token.end
        if token.type == tokenize.NAME and token.string in new:
            word = new[token.string]
        elif token.type == tokenize.STRING and token.string[0] in "fF" and row == last:
            word = re.sub(r"(?<=\{)\w+", lambda found: new.get(found[0], found[0]), token.string)
        else:
            continue
        lines[row - 1] = lines[row - 1][:start] + word + lines[row - 1][end:]
    return "\n".join(lines)


@on_tree
def stripped(tree, rng, stranger):
    """Reformatted, without comments and docstrings."""
    for node in ast.walk(tree):
        if isinstance(getattr(node, "body", None), list):
            kept = [s for s in node.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
            node.body = kept or [ast.Pass()]


@on_tree
def reordered(tree, rng, stranger):
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef):
            places = [at for at, statement in enumerate(node.body) if isinstance(statement, ast.FunctionDef)]
            for at, function in zip(places, rng.sample([node.body[at] for at in places], len(places)), strict=True):
                node.body[at] = function
    for block in blocks(tree):
        for at in range(len(block) - 1):
            one, other = block[at : at + 2]
            if isinstance(one, ast.Assign) and not isinstance(other, JUMPS) and not names_in(one) & names_in(other):
                block[at : at + 2] = other, one


@on_tree
def padded(tree, rng, stranger):
    taken = names_in(tree)
    junk = ("{0} = {1}", "{0} = []", "{0} = {1} * 2 + 1", "if False:\n print({1})", "{0} = len('{0}')", "pass")
    for block in blocks(tree):
        for at in reversed(range(len(block))):
            if rng.random() < 0.3 and len(taken) < 1000:
                block[at:at] = code(rng.choice(junk).format(new_name(rng, taken), rng.randrange(100)))


@on_tree
def rewritten(tree, rng, stranger):
    """Loops and conditions."""
    taken = names_in(tree)

    def change(node):
        if rng.random() < 0.25:
            return None
        match node:
            case ast.For(orelse=[]) if not any(isinstance(inner, ast.Continue) for inner in ast.walk(node)):
                at, over, target = new_name(rng, taken), ast.unparse(node.iter), ast.unparse(node.target)
                match node.iter, node.target:
                    case ast.Call(func=ast.Name(id="range"), args=[_] | [_, _] as bounds), ast.Name():
                        first, last = ["0", *map(ast.unparse, bounds)][-2:]
                        new = code(f"{target} = {first}\nwhile {target} < ({last}):\n {target} += 1")
                    case _:
                        held = new_name(rng, taken)
                        new = code(f"{held} = list({over})\n{at} = 0\nwhile {at} < len({held}):\n {at} += 1")
                        node.body[:0] = code(f"{target} = {held}[{at}]")
                new[-1].body[:0] = node.body
                return new
            case ast.If(orelse=[_, *_]):
                node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body
            case ast.If(test=ast.Compare(ops=[op]) as test) if type(op) in MIRROR:
                node.test = ast.Compare(test.comparators[0], [MIRROR[type(op)]()], [test.left])
            case ast.AugAssign():
                return [ast.Assign([node.target], ast.BinOp(copy.deepcopy(node.target), node.op, node.value))]
        return None

    replace_statements(tree, change)


def partial(text, rng, stranger):
    """A quarter to a half of the program, within a stranger's."""
    own, other = code(text), code(stranger)
    size = rng.uniform(0.25, 0.5) * sum(len(ast.unparse(statement)) for statement in own)
    start, taken = rng.randrange(len(own)), []
    for statement in own[start:] + own[:start]:
        if sum(len(ast.unparse(each)) for each in taken) < size:
            taken.append(statement)
    at = rng.randrange(len(other))
    other[at : at + len(other) // 3] = taken
    return ast.unparse(ast.Module(other, [])) + "\n"


@on_tree
def edited(tree, rng, stranger):
    """One in five of the plain statements is done as a stranger does things, which need not make sense."""
    plain = ast.Assign | ast.AugAssign | ast.Expr
    theirs = [node for node in ast.walk(ast.parse(stranger)) if isinstance(node, plain)] or [ast.Pass()]
    replace_statements(tree, lambda node: isinstance(node, plain) and rng.random() < 0.2 and [rng.choice(theirs)])


@on_tree
def reworded(tree, rng, stranger):
    """Other words in the strings, and other data."""
    specs = {part for node in ast.walk(tree) if isinstance(node, ast.FormattedValue) for part in ast.walk(node)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and node not in specs:
            if isinstance(node.value, str):
                node.value = re.sub(
                    r"[A-Za-z]{3,}", lambda word: rng.choice((word[0], *rng.sample(FILLER, 3))), node.value
                )
            elif isinstance(node.value, int | float) and node.value > 20:
                node.value = rng.randrange(20, 5000)


@on_tree
def restructured(tree, rng, stranger):
    """Steps get a variable, tests become flags or their opposite, loops end with `break`, and `else` comes and goes."""
    taken = names_in(tree)

    def change(node):
        if rng.random() < 0.4:
            return None
        name = ast.Name(new_name(rng, taken)) if len(taken) < 1000 else ast.Name("step")
        match node:
            case ast.Return(value=ast.expr() as value):
                return [ast.Assign([name], value), ast.Return(name)]
            case ast.Expr(value=ast.Call(args=[ast.Call() | ast.BinOp() as first, *_]) as call):
                call.args[0] = name
                return [ast.Assign([name], first), node]
            case ast.While(orelse=[]):
                leave = ast.If(ast.UnaryOp(ast.Not(), node.test), [ast.Break()], [])
                return [ast.While(ast.Constant(True), [leave, *node.body], [])]
            case ast.For(target=ast.Name() as target, iter=ast.Name() as over, orelse=[]):
                [loop] = code(f"for {name.id} in range(len({over.id})):\n {target.id} = {over.id}[{name.id}]")
                loop.body += node.body
                return [loop]
            case ast.If(body=[*_, ast.Return()], orelse=[_, *_] as rest):
                node.orelse = []
                return [node, *rest]
            case ast.If(test=ast.Compare(ops=[op]) as test) if type(op) in OPPOSITE:
                test.ops = [OPPOSITE[type(op)]()]
                return [ast.If(test, node.orelse or [ast.Pass()], node.body)]
            case ast.If():
                test, node.test = node.test, name
                return [ast.Assign([name], test), node]
        return None

    replace_statements(tree, change)


@on_tree
def diluted(tree, rng, stranger):
    """With code that does run: checks, prints and counters that are used. Some statements are dropped."""
    taken = names_in(tree)
    for block in blocks(tree):
        for at in reversed(range(len(block))):
            near = sorted(names_in(block[at]) - set(dir(builtins)))
            if near and rng.random() < 0.2 and len(taken) < 1000:
                junk = ("assert {0} is not None", "{1} = str({0})\nprint({1})", "{1} = {2}\nif {1} < 0:\n {1} = 0")
                block[at:at] = code(rng.choice(junk).format(rng.choice(near), new_name(rng, taken), rng.randrange(9)))
            elif isinstance(block[at], ast.Expr) and len(block) > 2 and rng.random() < 0.2:
                del block[at]


def chain(*disguises):
    def disguise(text, rng, stranger):
        for each in disguises:
            text = each(text, rng, stranger)
        return text

    return disguise


SEEN = {
    "verbatim": verbatim,
    "renamed": renamed,
    "stripped": chain(renamed, stripped),
    "reordered": chain(renamed, stripped, reordered),
    "dead code": chain(renamed, stripped, padded),
    "loops, tests": chain(renamed, stripped, rewritten),
    "all of those": chain(renamed, stripped, rewritten, reordered, padded),
    "partial": partial,
    "partial, renamed": chain(partial, renamed, stripped),
    "edited": chain(edited, renamed, stripped),
    "edited, reworded": chain(edited, renamed, stripped, reworded, rewritten),
    "reworded": chain(renamed, stripped, reworded, reordered),
}
"""The weights were chosen with these in view."""
PLAINER = {
    "stripped, names kept": stripped,
    "dead code, names kept": chain(stripped, padded),
    "loops, tests, names kept": chain(stripped, rewritten),
    "commented, names kept": commented,
    "edited, names kept": chain(edited, rewritten),
    "variables renamed, edited": chain(edited, variables_renamed, rewritten),
    "variables renamed": variables_renamed,
    "variables renamed, commented": chain(variables_renamed, stripped, commented),
    "variables renamed, rewritten": chain(variables_renamed, stripped, rewritten, reordered, padded),
}
"""For the fit on short programs, which must not learn that every copy has new names."""
STOCK = {
    "numbered": chain(numbered, stripped, commented),
    "helper": chain(renamed, stripped, with_helper),
    "numbered, rewritten": chain(stripped, rewritten, reordered, padded, with_helper, numbered),
}
"""For that fit too: what unrelated copies have in common when one tool disguised them."""
HELD_OUT = {
    "restructured": chain(renamed, stripped, restructured),
    "diluted": chain(renamed, stripped, diluted),
    "everything": chain(renamed, stripped, reworded, restructured, rewritten, reordered, diluted, padded),
    "partial, hidden": chain(stripped, reworded, restructured, partial, renamed),
}


def suited(disguises, short):
    """One short function has no parts to take, and no strings."""
    return [each for each in disguises.items() if not (short and re.search("partial|reworded", each[0]))]
