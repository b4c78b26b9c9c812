"""Mistakes in a loop. Each counts only where the example ran through it."""

import ast
import re

from grader.code.nodes import Loop, called, each, last_line, spans, within
from grader.code.scopes import names_read
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model.result import Finding
from grader.model.values import NONE

_OPPOSITES = ({ast.Lt, ast.GtE}, {ast.Gt, ast.LtE}, {ast.Eq, ast.NotEq}, {ast.In, ast.NotIn})


def _loops(evidence: Evidence) -> list[Loop]:
    return [*evidence.reached(ast.For), *evidence.reached(ast.While)]


def _always_returns(block: list[ast.stmt]) -> bool:
    for statement in block:
        if isinstance(statement, ast.Return):
            return True
        if isinstance(statement, ast.If) and _always_returns(statement.body) and _otherwise_returns(statement):
            return True
        if any(isinstance(node, ast.Continue | ast.Break) for node in within([statement])):
            return False
    return False


def _otherwise_returns(choice: ast.If) -> bool:
    match choice.test, choice.orelse:
        case ast.Compare(ops=[one]) as test, [ast.If(test=ast.Compare(ops=[other]) as second, body=body)]:
            sides = [[ast.unparse(node) for node in (each.left, *each.comparators)] for each in (test, second)]
            if sides[0] == sides[1] and {type(one), type(other)} in _OPPOSITES:
                return _always_returns(body)
    return _always_returns(choice.orelse)


def return_in_loop(evidence: Evidence) -> Finding | None:
    if evidence.symptom == "text" and not evidence.seen.output and evidence.seen.value != NONE:
        return None  # That `return` should be a `print`, and is then where it belongs.
    ends = evidence.recorded.returns if evidence.recorded and evidence.has_result else ()
    for end in reversed(ends):
        loops = evidence.code.loops_at(end.line) if evidence.code.at(ast.Return, end.line) else []
        for loop in loops:
            in_body = any(spans(statement, end.line) for statement in loop.body)
            recurses = any(called(node) == end.function for node in within(loop.body))  # Then it serves as an `if`.
            if in_body and not recurses and _always_returns(loop.body):
                direct = any(isinstance(node, ast.Return) and node.lineno == end.line for node in loop.body)
                return found("return-in-loop", "default" if direct else "branches", end.line, loop=loop.lineno)
    return None


def lost_assignment(evidence: Evidence) -> Finding | None:
    """`item = best` as the last thing in a round, where the next round gives `item` a new value."""
    for loop in evidence.reached(ast.For) if evidence.has_result else ():
        last = loop.body[-1]
        while isinstance(last, ast.If) and not last.orelse:
            last = last.body[-1]
        match last, loop.target:
            case ast.Assign(targets=[ast.Name(id=name)], value=value), ast.Name(id=target) if name == target:
                outside = set(each(ast.Name, evidence.code.scope_at(loop.lineno))) - set(within(loop.body))
                # `i = i + 1` is idle there too, but does no harm.
                unused = name not in names_read(value) and all(node.id != name for node in outside - {loop.target})
                if unused and evidence.times(last):
                    return found("no-effect", "loop-variable", last.lineno, variable=name, loop=loop.lineno)
    return None


def leftover_item(evidence: Evidence) -> Finding | None:
    """A loop looks for an item with an `if`, and the code after it takes the loop's own variable for the find."""
    for loop in evidence.reached(ast.For) if evidence.symptom == "value" else ():
        searches = isinstance(loop.iter, ast.Name) and isinstance(loop.body[-1], ast.If)
        leaves_early = any(isinstance(node, ast.Break | ast.Return) for node in within(loop))
        if not searches or leaves_early or not isinstance(loop.target, ast.Name):
            continue
        block = evidence.code.block(loop)
        later = [node for node in each(ast.Name, block[block.index(loop) + 1 :]) if node.id == loop.target.id]
        if later and all(isinstance(node.ctx, ast.Load) for node in later) and evidence.times(later[0]):
            if any(isinstance(outer, ast.comprehension) for outer in within(block)):
                continue  # It may be the comprehension's own variable.
            fields = {"variable": loop.target.id, "loop": loop.lineno, "items": evidence.quote(loop.iter)}
            return found("leftover-item", "default", later[0].lineno, **fields)
    return None


def _growth(loop: Loop, name: str) -> list[ast.Name]:
    """Where the loop names the variable in order to add to it."""
    places: list[ast.expr] = []
    for node in within(loop.body):
        match node:
            case ast.AugAssign(target=place) | ast.Call(func=ast.Attribute(value=place, attr="append")):
                places.append(place)
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.BinOp() as value) if target == name:
                places += each(ast.Name, value)
            case ast.Subscript(value=place, ctx=ast.Store()):
                places.append(place)
    return [place for place in places if isinstance(place, ast.Name) and place.id == name]


def reset_in_loop(evidence: Evidence) -> Finding | None:
    """A total or a collection that starts afresh in every round, and is only used after the loop."""
    for loop in _loops(evidence) if evidence.has_result else ():
        for statement in loop.body:
            match statement:
                case ast.Assign(
                    targets=[ast.Name(id=name)],
                    value=ast.Constant(value=0 | 1 | "") | ast.List(elts=[]) | ast.Dict(keys=[]) as start,
                ) if evidence.times(statement) > 1 and (grown := _growth(loop, name)):
                    reads = _uses(evidence, loop, grown, is_dict=isinstance(start, ast.Dict))
                    if reads and all(node.lineno > last_line(loop) for node in reads):
                        # An inner loop may be meant to make a total for each round. Then its use is what is misplaced.
                        inner = evidence.code.loops_at(grown[0].lineno)[0] is not loop
                        used = reads[0].lineno if inner and not evidence.code.at(ast.Return, reads[0].lineno) else None
                        fields = {"variable": name, "loop": loop.lineno, "used": used}
                        return found("reset-in-loop", "default", statement.lineno, **fields)
    return None


def _uses(evidence: Evidence, loop: Loop, grown: list[ast.Name], *, is_dict: bool) -> list[ast.Name]:
    """Where the variable is read for another purpose than adding to it."""
    names = each(ast.Name, evidence.code.scope_at(loop.lineno))
    reads = [node for node in names if node.id == grown[0].id and isinstance(node.ctx, ast.Load) and node not in grown]
    if not is_dict:
        return reads
    # Filling a dictionary takes a look at what it has so far.
    looks = ast.Subscript | ast.Compare | ast.Attribute
    return [node for node in reads if not (spans(loop, node.lineno) and isinstance(evidence.code.parents[node], looks))]


def swapped_operator(evidence: Evidence) -> Finding | None:
    """`total =+ x`. Outside a loop it may be a first value, and so may `place =-1` anywhere."""
    for node in evidence.reached(ast.Assign) if evidence.symptom not in ("none", "arguments") else ():
        target = evidence.quote(node.targets[0])
        match = re.match(r"\s*=(\+|-(?= ))", evidence.quote(node).removeprefix(target))
        if match and evidence.code.loops_at(node.lineno):
            return found("swapped-operator", "default", node.lineno, sign=match[1], variable=target)
    return None


RULES: tuple[Rule, ...] = (return_in_loop, reset_in_loop, swapped_operator, lost_assignment, leftover_item)
