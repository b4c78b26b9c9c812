"""The code looks up the answers to the examples in the statement."""

import ast
from collections.abc import Sequence

from grader.code.source import Source
from grader.diagnose import trees
from grader.diagnose.evidence import Work
from grader.diagnose.failures import Run
from grader.diagnose.rule import found
from grader.model.case_run import CaseRun
from grader.model.result import Finding
from grader.model.suite import Part
from grader.model.values import Tree


def _telling(tree: Tree) -> bool:
    """Too particular for a base case."""
    length = trees.length(tree)
    return length > 1 if length is not None else type(tree) is not bool and tree not in (None, -1, 0, 1, 2)


def _inputs(run: Run) -> list[Tree]:
    lines = (run.case.trial.stdin or "").split("\n")[:20]
    return [*run.arguments, *lines, *(int(line) for line in lines if line.isdecimal() and len(line) < 18)]


def hard_coded(work: Work, part: Part, attempts: Sequence[CaseRun]) -> Finding | None:
    """Of hidden cases it uses only whether they passed, which the student is told."""
    shown = [run for run in work.visible[part.name] if run.case.kind == "shown"]
    others = [attempt.status == "passed" for attempt in attempts if attempt.case.kind != "shown"]
    if not others or sum(others) * 4 > len(others) * 3:
        return None
    own = work.own_name(part.name)
    nodes = _nodes_of(work.code, own, whole_file=part.kind == "program")
    tested, answers = _inputs_tested(nodes), _answers_written(nodes)
    lines = []
    for run in shown:
        places = [tested[key] for tree in _inputs(run) if _telling(tree) and (key := _loosely(tree)) in tested]
        answer = run.expected.output.strip() if run.expected.output else _loosely(run.wanted)
        if places and not run.mismatch and answer in answers:
            lines.append(min(places))
    telling = sum(any(map(_telling, _inputs(run))) for run in shown)
    if len(lines) < min(2, telling) or not lines or len(lines) * 3 < telling * 2:
        return None
    return found("hard-coded", "default", min(lines), name=own)


def _nodes_of(code: Source, name: str, *, whole_file: bool) -> list[ast.AST]:
    """All that the part can use."""
    roots: list[ast.AST] = [node for own, node in code.definitions.items() if own in {name, *code.graph.reach(name)}]
    roots += [node for node in code.tree.body if isinstance(node, ast.Assign) or whole_file]
    return [node for root in roots for node in ast.walk(root)]


def _inputs_tested(nodes: list[ast.AST]) -> dict[str, int]:
    """The line of each literal that something is compared with or looked up by."""
    tested: dict[str, int] = {}
    for literal in (literal for node in nodes for literal in _tested_against(node)):
        tested.setdefault(_loosely(trees.literal(literal)), literal.lineno)
    tested.pop(_loosely(trees.UNKNOWN), None)
    return tested


def _answers_written(nodes: list[ast.AST]) -> set[str]:
    literals = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp
    written = [trees.literal(node) for node in nodes if isinstance(node, literals)]
    return {_loosely(tree) for tree in written} | {str(tree).strip() for tree in written if type(tree) in (str, int)}


def _tested_against(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
            return [left, right, *(right.elts if isinstance(right, ast.Tuple) and isinstance(left, ast.Tuple) else ())]
        case ast.Dict(keys=keys):
            return [part for key in keys if key for part in (key, *(key.elts if isinstance(key, ast.Tuple) else ()))]
        case ast.MatchValue(value=value):
            return [value]
    return []


def _loosely(tree: Tree) -> str:
    return trees.key(tree).replace('["tuple"', '["list"')
