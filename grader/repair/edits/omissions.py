"""Edits that add what was forgotten. What they add is made of the function's own variables and a few plain values."""

import ast
from collections.abc import Iterator
from difflib import get_close_matches

from grader.code.nodes import Loop, called, each, is_text, last_line, mutations
from grader.code.patch import Patch
from grader.code.scopes import names_read, stores
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

_PLAIN = {"0": 1.0, "[]": 0.9, "False": 0.8, "True": 0.7, "()": 0.6, '""': 0.5, "None": 0.5, "1": 0.5, "-1": 0.4}


def _plain_answers(scope: Scope) -> dict[str, float]:
    return {
        value: likelihood * scope.as_result([type(ast.literal_eval(value)).__name__])
        for value, likelihood in _PLAIN.items()
    }


def answers(scope: Scope) -> dict[str, float]:
    """What the function might have meant to return."""
    found = {
        name: (0.95 if name in scope.assigned else 0.85) * scope.as_result(scope.types(ast.Name(name)))
        for name in scope.variables
    }
    found |= {f"len({name})": 0.8 * scope.as_result(["int"]) for name in scope.sequences}
    found |= {f"{name} + 1": 0.45 * scope.as_result(["int", "float"]) for name in scope.numbers}
    return found | {value: likelihood * 0.75 for value, likelihood in _plain_answers(scope).items()}


def _open_ends(block: list[ast.stmt]) -> list[ast.stmt]:
    """The statements after which the function ends without a `return`."""
    match [line for line in block if not is_text(line) and not isinstance(line, ast.Pass)]:
        case lines if not lines or any(isinstance(line, ast.Return | ast.Raise) for line in lines):
            return []
        case [*_, ast.If(orelse=[_, *_]) as last]:
            return [last] if _open_ends(last.body) or _open_ends(last.orelse) else []
        case lines:
            return lines[-1:]


def missing_returns(scope: Scope, node: ast.FunctionDef) -> Iterator[Edit]:
    for last in _open_ends(node.body):
        if scope.source.indent(last) is not None:
            for answer, likelihood in answers(scope).items():
                patch = scope.source.after(last, f"return {answer}")
                yield scope.edit(last_line(last), "missing-return", likelihood * 0.9, patch)


def wrong_results(scope: Scope, node: ast.Return) -> Iterator[Edit]:
    empty = node.value is None or (isinstance(node.value, ast.Constant) and node.value.value is None)
    # To throw away a whole computation would be no small edit.
    if empty or len(list(ast.walk(node))) <= (16 if len(scope.nodes) > 50 else 8):
        for answer, likelihood in answers(scope).items():
            yield scope.rewrite(node, "result", likelihood * (0.9 if empty else 0.35), f"return {answer}")
    if isinstance(node.value, ast.Constant) and isinstance(node.value.value, bool):
        # A verdict that still depends on what was counted.
        counts = [*scope.numbers, *(f"len({name})" for name in scope.sequences if name in scope.assigned)]
        for count in counts:
            for test in ("== 0", "== 1", "> 0"):
                yield scope.rewrite(node, "result", 0.25, f"return {count} {test}")


def stored_results(scope: Scope, node: ast.Assign) -> Iterator[Edit]:
    """As `wrong_results`, where a branch keeps its answer in the variable that is returned later."""
    source = scope.source
    returned = {source.code(line.value) for line in scope.nodes if isinstance(line, ast.Return) and line.value}
    if source.code(node.targets[0]) in returned and isinstance(source.parents[node], ast.If):
        for answer, likelihood in answers(scope).items():
            yield scope.rewrite(node.value, "result", likelihood * 0.3, answer)
        if node is source.block(node)[-1]:
            yield scope.rewrite(node, "runs-on", 0.4, f"return {source.code(node.value)}")


def early_results(scope: Scope, node: ast.Break) -> Iterator[Edit]:
    if isinstance(scope.node, ast.FunctionDef):
        for answer, likelihood in answers(scope).items():
            yield scope.rewrite(node, "jump", likelihood * 0.15, f"return {answer}")


def guards(scope: Scope, node: ast.FunctionDef) -> Iterator[Edit]:
    source = scope.source
    first = scope.body[0]
    if source.indent(first) is None:
        return
    step = source.indent_step
    recursive = any(called(inner) == node.name for inner in scope.nodes)
    for name in scope.parameters:
        fit = scope.as_sequence(ast.Name(name))
        fitting = _plain_answers(scope) | {name: 0.7 * scope.as_result(scope.types(ast.Name(name)))}
        for answer, likelihood in fitting.items():
            patch = source.before(first, f"if len({name}) == 0:", f"{step}return {answer}")
            yield scope.edit(
                first, "empty-input", 0.7 * likelihood * fit * fit * (name not in scope.clues.never_empty), patch
            )
            if recursive:
                for test in (
                    (f"len({name}) == 1", f"len({name}) <= 1") if fit == 1 else (f"{name} == 0", f"{name} <= 1")
                ):
                    patch = source.before(first, f"if {test}:", f"{step}return {answer}")
                    yield scope.edit(first, "base-case", 0.5 * likelihood, patch)
        use = next((other for other in scope.names if other.id == name), first)
        yield scope.edit(use, "copy", 0.45 * fit, source.before(first, f"{name} = list({name})"))


def missing_starts(scope: Scope, node: ast.FunctionDef | ast.Module) -> Iterator[Edit]:
    """A variable that is used before it has a value of its own."""
    source = scope.source
    if not scope.body or source.indent(scope.body[0]) is None:
        return
    first_uses = {name.id: name for name in reversed(scope.names)}
    for name in list(reversed(first_uses))[:40]:
        use = first_uses[name]
        parent = source.parents[use]
        if name in scope.parameters or name == "self" or getattr(parent, "func", None) is use:
            continue
        if isinstance(use.ctx, ast.Store) and not isinstance(parent, ast.AugAssign):
            # A variable that only a loop or an `if` sets may never get a value.
            likelihood = 0.25 * (parent not in scope.body or isinstance(parent, ast.For))
            use = next((read for read in scope.names if read.id == name and isinstance(read.ctx, ast.Load)), use)
        else:
            likelihood = 0.8 * (scope.is_unknown(name) or name in scope.assigned or name in scope.outer)
            if scope.is_unknown(name) and get_close_matches(name[:40], scope.variables, cutoff=0.75):
                likelihood = 0.1  # It is a misspelling.
            elif scope.is_unknown(name) and not mutations(scope.body, name):
                likelihood = 0.1  # What never changes is a value by another name, rather than a start.
        for outside in source.tree.body if node is not source.tree and name not in scope.assigned else ():
            # What is made outside the function is still filled from the call before.
            if isinstance(outside, ast.Assign) and stores([outside], name) and mutations(scope.body, name):
                yield scope.edit(use, "missing-start", 0.9, source.before(scope.body[0], source.code(outside)))
        for value in ("0", "[]", '""', "1", "-1", "()", "False", "True"):
            patch = source.before(scope.body[0], f"{name} = {value}")
            yield scope.edit(use, "missing-start", likelihood * _PLAIN[value], patch)


def missing_updates(scope: Scope, node: ast.While) -> Iterator[Edit]:
    """A `while` that does nothing to what its condition looks at."""
    source = scope.source
    last = node.body[-1]
    if source.indent(last) is None:
        return
    stored = {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)}
    for name in dict.fromkeys(name.id for name in ast.walk(node.test) if isinstance(name, ast.Name)):
        if name not in scope.variables:
            continue
        likelihood = 0.15 if name in stored else 0.4 if scope.assigned.count(name) > 1 else 0.7
        if name in scope.sequences:
            updates = {f"{name} = {name}[1:]": 0.5}
        else:
            updates = {f"{name} += 1": 1.0, f"{name} -= 1": 0.8, f"{name} //= 10": 0.3}
        for earlier in source.block(node)[: source.block(node).index(node)]:
            # The line that read or worked out the first value has to do so again.
            if isinstance(earlier, ast.Assign) and stores([earlier], name) and called(earlier.value):
                updates[source.code(earlier)] = 1.2
        for update, factor in updates.items():
            yield scope.edit(node, "missing-update", likelihood * factor, source.after(last, update))


def call_options(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """Where `enumerate` starts, and how a file is opened."""
    match node:
        case ast.Call(func=ast.Name(id="enumerate"), args=[items], keywords=[]):
            yield scope.rewrite(items, "bound", 0.3, f"{scope.source.atom(items)}, 1")
        case ast.Call(func=ast.Name(id="open"), args=[path], keywords=[]):
            yield scope.rewrite(path, "function", 0.3, f'{scope.source.atom(path)}, "w"')
        case ast.Call(func=ast.Name(id="open"), args=[_, ast.Constant() as mode]):
            for other in "wa":
                yield scope.rewrite(mode, "function", 0.4, f'"{other}"')


def print_options(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    """The space that `print` puts between values, and the line end after them."""
    if called(node) == "print" and node.args:
        given = {keyword.arg for keyword in node.keywords}
        end = scope.source.end(node) - 1
        if len(node.args) > 1 and "sep" not in given:
            yield scope.edit(node, "separator", 0.5, Patch(end, end, ', sep=""'))
        if "end" not in given and scope.source.loops_at(node.lineno):
            for text in ('""', '" "'):
                yield scope.edit(node, "separator", 0.25, Patch(end, end, f", end={text}"))


def missing_removals(scope: Scope, node: ast.While | ast.For) -> Iterator[Edit]:
    """A loop that picks an item in each round, and leaves it there to be picked again."""
    source = scope.source
    last = node.body[-1]
    if source.indent(last) is None or any(called(inner) in ("remove", "pop") for inner in ast.walk(node)):
        return
    picked = [source.code(line.targets[0]) for line in node.body if isinstance(line, ast.Assign)]
    steps = [(last, item) for item in picked[:4]]
    for call in each(ast.Call, node.body):
        if called(call) == "append" and call.args and isinstance(step := source.parents[call], ast.Expr):
            steps.append((step, source.atom(call.args[0])))
    for name in scope.sequences:
        is_pile = isinstance(node, ast.While) and name in names_read(node.test)
        for step, item in steps if not mutations(node.body, name) else ():
            patch = source.after(step, f"{name}.remove({item})")
            yield scope.edit(node, "missing-update", 0.6 if is_pile else 0.3, patch)


def shared_defaults(scope: Scope, node: ast.FunctionDef) -> Iterator[Edit]:
    """A default such as `moves=[]` is made once, so each call goes on with what the one before left in it."""
    source = scope.source
    if source.indent(scope.body[0]) is None:
        return
    recursions = [call for call in scope.nodes if isinstance(call, ast.Call) and called(call) == node.name]
    for position, default in enumerate(node.args.defaults, len(node.args.args) - len(node.args.defaults)):
        if isinstance(default, ast.List | ast.Dict | ast.Set) or called(default) in ("list", "dict", "set"):
            name = node.args.args[position].arg
            fresh = f"{source.indent_step}{name} = {source.code(default)}"
            patches = [source.replace(default, "None"), source.before(scope.body[0], f"if {name} is None:", fresh)]
            for call in recursions:
                if 0 < len(call.args) <= position and all(keyword.arg != name for keyword in call.keywords):
                    end = source.end(call.keywords[-1] if call.keywords else call.args[-1])
                    patches.append(Patch(end, end, f", {name}={name}"))
            yield scope.edit(node, "shared-default", 0.9, *patches)


def collected_items(scope: Scope, node: ast.Expr) -> Iterator[Edit]:
    """An item that a loop collects, although it has it already."""
    source = scope.source
    match node.value:
        case ast.Call(ast.Attribute(ast.Name(collection), "append"), [item]) if (
            margin := source.indent(node)
        ) is not None:
            loops = [outer for outer in source.around_in_scope(node) if isinstance(outer, Loop)]
            code = source.atom(item)
            if loops:
                test = source.before(node, f"if {code} not in {collection}:")
                yield scope.edit(
                    node, "missing-case", 0.3, test, *source.reindent(node, node, margin + source.indent_step)
                )


def unguarded_pops(scope: Scope, node: ast.Expr | ast.Assign | ast.AugAssign) -> Iterator[Edit]:
    """An item is taken from a list that may have run out."""
    source = scope.source
    if (margin := source.indent(node)) is not None:
        for inner in ast.walk(node):
            match inner:
                case ast.Call(ast.Attribute(ast.Name() | ast.Attribute() as pile, "pop" | "popleft")):
                    test = source.before(node, f"if {source.code(pile)}:")
                    indented = source.reindent(node, node, margin + source.indent_step)
                    yield scope.edit(node, "missing-case", 0.4, test, *indented)


def remainders(scope: Scope, node: ast.While | ast.For) -> Iterator[Edit]:
    """What is left when a loop ends: the rest of two lists that it merged, or the last group that it built up."""
    source = scope.source
    if source.indent(node) is None:
        return
    piles = [name for name in scope.sequences if isinstance(node, ast.While) and name in names_read(node.test)]
    for call in each(ast.Call, node.body):
        match call:
            case ast.Call(ast.Attribute(ast.Name(collection), "append"), [item]):
                line = last_line(node)
                if len(piles) == 2:
                    # Lists that are emptied have only their rest left. Others have it from an index on.
                    indexed = {
                        ast.unparse(read.value): read.slice
                        for read in each(ast.Subscript, node)
                        if isinstance(read.slice, ast.Name)
                    }
                    rests = [f"{pile}[{source.code(indexed[pile])}:]" if pile in indexed else pile for pile in piles]
                    rest = source.after(node, f"{collection} += {' + '.join(rests)}")
                    yield scope.edit(line, "missing-step", 0.6, rest)
                elif isinstance(item, ast.Name) and len(stores(node.body, item.id)) > 1:
                    step = f"{source.indent_step}{source.code(call)}"
                    yield scope.edit(line, "missing-step", 0.5, source.after(node, f"if {item.id}:", step))
