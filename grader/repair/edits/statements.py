"""Edits that move, remove or reword whole statements."""

import ast
from collections.abc import Iterator

from grader.code.nodes import blocks, called, is_text, last_line
from grader.code.patch import Patch
from grader.code.scopes import bound_names, names_read
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

_LOOPS = (ast.For, ast.While)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Delete)


def removals(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    source = scope.source
    if isinstance(node, ast.Pass | ast.Import | ast.ImportFrom):
        return
    if isinstance(node, ast.If) and last_line(node.body[-1]) - node.lineno <= 2:
        if source.is_elif(node) or not node.orelse:
            yield scope.edit(node, "superfluous", 0.3, _without(scope, node, last_line(node.body[-1])))
        else:
            yield scope.rewrite(node.test, "superfluous", 0.15, "False")
    elif not blocks(node):
        prints = isinstance(node, ast.Expr) and called(node.value) == "print"
        # To empty a branch is to remove it, and then its first line is the place to name.
        empties = isinstance(parent := source.parents[node], ast.If) and parent.body == [node]
        yield scope.edit(
            node, "superfluous", 0.15 if prints or empties else 0.3, _without(scope, node, last_line(node))
        )


def _without(scope: Scope, node: ast.stmt, last: int) -> Patch:
    source = scope.source
    if source.is_elif(node) or (len(source.block(node)) > 1 and source.indent(node) is not None):
        return source.replace_lines(node.lineno, last)
    return source.replace(node, "pass")


def outdents(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    """The end of a block belongs after the block, one or more levels further out."""
    source = scope.source
    block = source.block(node)
    if source.indent(node) is None or isinstance(node, ast.Pass) or len(block) - block.index(node) > 4:
        return
    returns = isinstance(node, ast.Return)
    for outer in source.around_in_scope(node):
        if not isinstance(outer, ast.stmt) or last_line(outer) != last_line(block[-1]):
            return
        if (margin := source.indent(outer)) is None:
            continue
        patches = [*source.reindent(node, block[-1], margin)]
        likelihood = (0.85 if returns else 0.5) * (1 if isinstance(outer, _LOOPS) else 0.7)
        if outer is source.parents[node] and isinstance(outer, _LOOPS) and block is outer.body and _returns(node):
            likelihood = 0.95  # The loop never gets to a second round.
        if node is block[0]:
            header = node.lineno - 1
            if source.lines[header - 1].strip() == "else:":
                patches.append(source.replace_lines(header, header))
            else:
                patches.append(source.before(node, "pass"))
                likelihood *= 0.25
        yield scope.edit(node, "indentation", likelihood, *patches)


def _returns(node: ast.stmt) -> bool:
    """Whichever way it goes."""
    if isinstance(node, ast.If) and node.orelse:
        return _returns(node.body[-1]) and _returns(node.orelse[-1])
    return isinstance(node, ast.Return)


def indents(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    """What follows a block belongs at its end, one or more levels further in."""
    source = scope.source
    block = source.block(node)
    index = block.index(node)
    if not index or source.indent(node) is None or isinstance(node, ast.Pass):
        return
    previous = block[index - 1]
    likelihood = 0.2 if isinstance(node, ast.Return) else 0.55
    while isinstance(previous, ast.For | ast.While | ast.If | ast.With):
        previous = blocks(previous)[-1][-1]
        if (margin := source.indent(previous)) is not None:
            for last in block[index : index + 3]:
                if last is node or not isinstance(last, ast.Return | ast.Pass):
                    yield scope.edit(node, "indentation", likelihood, *source.reindent(node, last, margin))
            likelihood *= 0.6


def loop_else(scope: Scope, node: ast.For | ast.While) -> Iterator[Edit]:
    """An `else` that belongs to the loop and not to the `if` inside it, or the other way round."""
    source = scope.source
    inner = node.body[-1]
    if not node.orelse or not isinstance(inner, ast.If) or inner.orelse:
        return
    line = node.orelse[0].lineno - 1
    margin, deeper = source.indent(inner), source.indent(inner.body[0])
    if source.lines[line - 1].strip() == "else:" and margin is not None and deeper is not None:
        moved = source.reindent(node.orelse[0], node.orelse[-1], deeper)
        yield scope.edit(line, "indentation", 0.5, source.replace_lines(line, line, f"{margin}else:\n"), *moved)


def missing_else(scope: Scope, node: ast.If) -> Iterator[Edit]:
    """The step after an `if` belongs only to the other case, as when an index goes on past an item that moved up."""
    source = scope.source
    block = source.block(node)
    margin = source.indent(node)
    if node.orelse or margin is None or isinstance(node.body[-1], ast.Return | ast.Raise | ast.Break | ast.Continue):
        return
    for step in block[block.index(node) + 1 :][:1]:
        if isinstance(step, _SIMPLE) and source.indent(step) is not None:
            likelihood = 0.65 if isinstance(source.parents[node], ast.While) else 0.35
            indented = source.reindent(step, step, margin + source.indent_step)
            yield scope.edit(step, "placement", likelihood, source.before(step, "else:"), *indented)


def moves(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    """A start value inside the loop that belongs before it, the other way round, or two steps in the wrong order."""
    source = scope.source
    if not isinstance(node, _SIMPLE) or source.indent(node) is None or node.lineno != last_line(node):
        return
    block, code = source.block(node), source.code(node)
    removal = _without(scope, node, node.lineno)
    following = [line for line in block[block.index(node) + 1 :] if source.indent(line) is not None][:4]
    if isinstance(node, ast.Assign):
        for outer in source.around_in_scope(node):
            if isinstance(outer, _LOOPS) and source.indent(outer) is not None:
                likelihood = 0.55 if outer is source.parents[node] else 0.1
                yield scope.edit(node, "placement", likelihood, source.before(outer, code), removal)
        for loop in following:
            if isinstance(loop, _LOOPS) and source.indent(loop.body[0]) is not None:
                yield scope.edit(node, "placement", 0.4, removal, source.before(loop.body[0], code))
    if following and not isinstance(following[0], ast.Return | ast.Pass) and not is_text(following[0]):
        yield scope.edit(node, "placement", 0.2, removal, source.after(following[0], code))
    for outer in source.around_in_scope(node):
        if isinstance(outer, ast.If) and last_line(outer) > last_line(node) and source.indent(outer) is not None:
            yield scope.edit(node, "placement", 0.2, removal, source.after(outer, code))
            break


def tests_in_loops(scope: Scope, node: ast.For | ast.While) -> Iterator[Edit]:
    """A loop starts with a test that it has no effect on. A loop of no rounds, as for empty input, skips that test."""
    source = scope.source
    first, *rest = node.body
    if not isinstance(first, ast.If) or not isinstance(first.body[-1], ast.Return) or source.indent(node) is None:
        return
    if len(first.body) > 1 or not names_read(first.test).isdisjoint(bound_names([node])):
        return
    if first.orelse and source.is_elif(first.orelse[0]):
        removal = Patch(source.start(first), source.start(first.orelse[0]) + len("el"), "")
    elif rest and not first.orelse:
        removal = _without(scope, first, last_line(first))
    else:
        return
    moved = source.before(node, f"if {source.code(first.test)}:", source.indent_step + source.code(first.body[0]))
    yield scope.edit(first, "placement", 0.92, moved, removal)


def jumps(scope: Scope, node: ast.stmt) -> Iterator[Edit]:
    source = scope.source
    if not any(isinstance(outer, _LOOPS) for outer in source.around_in_scope(node)):
        return
    if isinstance(node, ast.Break | ast.Continue | ast.Pass | ast.Return):
        likelihood = 0.2 if isinstance(node, ast.Return) else 0.5
        for word in ("break", "continue"):
            yield scope.rewrite(node, "jump", likelihood, word)
    elif source.indent(node) is not None and node is source.block(node)[-1]:
        yield scope.edit(node, "jump", 0.45 * isinstance(source.parents[node], ast.If), source.after(node, "break"))


def branches(scope: Scope, node: ast.If | ast.While) -> Iterator[Edit]:
    source = scope.source
    start = source.start(node)
    if isinstance(node, ast.While):
        yield scope.edit(node, "branch", 0.08, Patch(start, start + len("while"), "if"))
    elif source.is_elif(node):
        yield scope.edit(node, "branch", 0.3, Patch(start, start + len("elif"), "if"))
        if not node.orelse:
            yield scope.rewrite(node.test, "condition", 0.3, "True")
    else:
        block = source.block(node)
        if (index := block.index(node)) and isinstance(block[index - 1], ast.If):
            yield scope.edit(node, "branch", 0.4, Patch(start, start + len("if"), "elif"))
        if not node.orelse:
            yield scope.rewrite(node.test, "superfluous", 0.3, "True")
            if not isinstance(node.body[-1], ast.Return | ast.Break | ast.Continue):
                yield scope.edit(node, "branch", 0.2, Patch(start, start + len("if"), "while"))


def branch_order(scope: Scope, node: ast.If) -> Iterator[Edit]:
    """A test that takes the cases of the `elif` after it, or crashes on them."""
    source = scope.source
    match node.orelse:
        case [ast.If() as later] if source.is_elif(later):
            margin = source.indent(node.body[0])
            if margin is not None and margin == source.indent(later.body[0]):
                first, second = ((source.start(each.test), source.end(each.body[-1])) for each in (node, later))
                patches = Patch(*first, source.text[slice(*second)]), Patch(*second, source.text[slice(*first)])
                if source.text[first[0] - 1] == source.text[second[0] - 1] == " ":
                    yield scope.edit(node, "branch-order", 0.4, *patches).also_at([later.lineno])


def lost_results(scope: Scope, node: ast.Expr) -> Iterator[Edit]:
    """An expression whose value goes nowhere."""
    source = scope.source
    code = source.code(node)
    in_function = isinstance(scope.node, ast.FunctionDef)
    match node.value:
        case ast.Call(func=ast.Name(id="print"), args=arguments):
            if arguments and in_function:
                values = ", ".join(map(source.code, arguments))
                yield scope.rewrite(node, "print-or-return", 0.9, f"return {values}")
            return
        case ast.Compare(left=ast.Name() | ast.Subscript() | ast.Attribute() as left, ops=[ast.Eq()]):
            yield scope.edit(node, "assignment", 0.95, source.operator(left, node.value.comparators[0], "="))
        case ast.Call(func=ast.Attribute(attr="append" | "extend" | "remove" | "insert" | "sort" | "reverse" | "add")):
            return
        case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) | ast.BinOp(left=ast.Name(id=name)):
            yield scope.rewrite(node, "unused-result", 0.75, f"{name} = {code}")
        case ast.Call(func=ast.Name(id="input")):
            for name in scope.variables:
                yield scope.rewrite(
                    node, "unused-result", 0.8 * ("str" in scope.types(ast.Name(name))), f"{name} = {code}"
                )
            return
        case ast.Call(args=[ast.Name(id=name), *_]) | ast.Subscript(value=ast.Name(id=name)):
            yield scope.rewrite(node, "unused-result", 0.75, f"{name} = {code}")
    yield scope.rewrite(
        node, "unused-result", 0.8, f"{'return ' if in_function else 'print('}{code}{')' * (not in_function)}"
    )


def printed_results(scope: Scope, node: ast.Return) -> Iterator[Edit]:
    if node.value is not None:
        yield scope.rewrite(node, "print-or-return", 0.08, f"print({scope.source.code(node.value)})")
