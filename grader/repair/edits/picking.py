"""Edits of loops that pick one item, such as the largest or the first that fits."""

import ast
from collections.abc import Iterator

from grader.code.nodes import Loop, called, each, last_line, whole_number
from grader.code.patch import Patch
from grader.code.scopes import bound_names, names_read
from grader.repair.edits.edit import Edit
from grader.repair.edits.omissions import answers
from grader.repair.edits.scope import Scope


def remembered_fields(scope: Scope, node: ast.If) -> Iterator[Edit]:
    """The loop remembers the field that it compares, where the code after it needs the whole item."""
    source = scope.source
    match node.test:
        case ast.Compare(ast.Subscript() as field, [_], [ast.Name() as best]):
            pass
        case ast.Compare(ast.Name() as best, [_], [ast.Subscript() as field]):
            pass
        case _:
            return
    index = ast.unparse(field.slice)
    given = [line.value for line in each(ast.Assign, scope.body) if source.code(line.targets[0]) == best.id]
    fields = [value for value in given if isinstance(value, ast.Subscript) and ast.unparse(value.slice) == index]
    if fields and whole_number(field.slice) is not None and source.loops_at(node.lineno):
        whole = [source.replace(value, source.atom(value.value)) for value in fields]
        compared = Patch(source.end(best), source.end(best), f"[{index}]")
        edit = scope.edit(fields[-1], "whole-item", 0.7, compared, *whole)
        yield edit.also_at(each.lineno for each in (best, *fields))


def dropped_firsts(scope: Scope, node: ast.Return) -> Iterator[Edit]:
    """A recursion goes on without the first item, where it should go on without the one that it picked."""
    source = scope.source
    if source.indent(node) is None or not isinstance(scope.node, ast.FunctionDef):
        return
    picked = [name for name in dict.fromkeys(scope.assigned) if any(n.id == name for n in each(ast.Name, [node]))]
    for call in (call for call in each(ast.Call, [node]) if called(call) == scope.node.name):
        for rest in call.args:
            match rest:
                case ast.Subscript(ast.Name(items), ast.Slice(ast.Constant(1), None, None)):
                    for item in picked:
                        removal = source.before(node, f"{items}.remove({item})")
                        yield scope.edit(node, "rest", 0.6, removal, source.replace(rest, items))


def nothing_found(scope: Scope, node: ast.For) -> Iterator[Edit]:
    """The `return` after a loop gives the loop's variable, also when the loop ran out without a `break`."""
    source = scope.source
    after = source.block(node)[source.block(node).index(node) + 1 :]
    if node.orelse or source.indent(node) is None or not after or not isinstance(after[0], ast.Return):
        return
    loops = (next((o for o in source.around(jump) if isinstance(o, Loop)), None) for jump in each(ast.Break, [node]))
    if node in loops and names_read(after[0]) & bound_names([node.target]):
        for answer, likelihood in answers(scope).items():
            patch = source.after(node, "else:", f"{source.indent_step}return {answer}")
            yield scope.edit(last_line(after[0]), "missing-case", 0.7 * likelihood, patch)


def inner_ranges(scope: Scope, node: ast.For) -> Iterator[Edit]:
    """An inner loop goes over all positions, where only those before or after the outer loop's are meant."""
    source = scope.source
    match node.iter:
        case ast.Call(ast.Name("range"), [stop] | [_, stop]):
            for position in scope.positions_around(node):
                yield scope.rewrite(node.iter, "bound", 0.55, f"range({position})")
                yield scope.rewrite(node.iter, "bound", 0.55, f"range({position} + 1, {source.code(stop)})")
