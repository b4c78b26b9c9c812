"""How the function works: it remembers earlier calls, knows the examples by heart, or leans on another part."""

import ast
from collections.abc import Iterator, Sequence

from grader.diagnose import trees
from grader.diagnose.code import Function, each, mutations, parameters, spans, stores
from grader.diagnose.evidence import Evidence, Work
from grader.diagnose.messages import undefined_name
from grader.diagnose.rule import found
from grader.diagnose.runs import Run
from grader.model.attempt import Attempt
from grader.model.result import Finding
from grader.model.suite import Part
from grader.model.values import Tree


def _defaults(function: Function) -> Iterator[str]:
    """The parameters whose default can be changed."""
    names = parameters(function)[::-1]
    pairs = [*zip(names, function.args.defaults[::-1], strict=False)]
    pairs += [(a.arg, d) for a, d in zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True) if d]
    return (name for name, default in pairs if isinstance(default, ast.List | ast.Dict | ast.Set | ast.Call))


def _changes(function: Function, name: str) -> bool:
    added = any(ast.unparse(node.target) == name for node in each(ast.AugAssign, function))
    return added or bool(mutations(function.body, name))


def keeps_state(evidence: Evidence) -> Finding | None:
    if not evidence.passes_alone:
        return None
    code = evidence.code
    own = evidence.work.own_name(evidence.part.name)
    used = [code.definitions[name] for name in (own, *sorted(code.reach(own))) if name in code.definitions]
    functions = [node for definition in used for node in ast.walk(definition) if isinstance(node, Function)]
    for function in functions:
        for name in _defaults(function):
            kept = any(ast.unparse(node.value) == name for node in each(ast.Assign, function))
            if kept or _changes(function, name):
                return found("keeps-state", "default-argument", function.lineno, variable=name)
    for function in functions:
        declared = {name for node in each(ast.Global, function) for name in node.names}
        for node in each(ast.Name, code.tree):
            local = node.id in parameters(function) or bool(stores(function, node.id))
            changed = local if node.id in declared else False
            changed = changed or ((node.id in declared or not local) and bool(mutations(function.body, node.id)))
            if isinstance(node.ctx, ast.Store) and changed:
                return found("keeps-state", "global", node.lineno, variable=node.id)
    for definition in used:
        for statement in definition.body if isinstance(definition, ast.ClassDef) else ():
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.List | ast.Dict | ast.Set):
                return found("keeps-state", "class", statement.lineno, variable=code.text(statement.targets[0]))
    # With chance involved, passing once proves nothing.
    return None if any("random" in line for line in code.lines) else found("keeps-state")


def _telling(tree: Tree) -> bool:
    """Too particular for a base case."""
    length = trees.length(tree)
    return length > 1 if length is not None else type(tree) is not bool and tree not in (None, -1, 0, 1, 2)


def _inputs(run: Run) -> list[Tree]:
    lines = (run.case.trial.stdin or "").split("\n")[:20]
    return [*run.arguments, *lines, *(int(line) for line in lines if line.isdecimal() and len(line) < 18)]


def hard_coded(work: Work, part: Part, attempts: Sequence[Attempt]) -> Finding | None:
    """Of hidden cases it uses only whether they passed, which the student is told."""
    shown = [run for run in work.visible[part.name] if run.case.kind == "shown"]
    others = [attempt.status == "passed" for attempt in attempts if attempt.case.kind != "shown"]
    if not others or sum(others) * 4 > len(others) * 3:
        return None
    own = work.own_name(part.name)
    code = work.code
    roots: list[ast.AST] = [code.definitions[name] for name in {own, *code.reach(own)} if name in code.definitions]
    roots += [node for node in code.tree.body if isinstance(node, ast.Assign) or part.kind == "program"]
    nodes = [node for root in roots for node in ast.walk(root)]
    tested: dict[str, int] = {}
    for node in nodes:
        for literal in _tested_against(node):
            tested.setdefault(_loosely(trees.literal(literal)), literal.lineno)
    tested.pop(_loosely(trees.UNKNOWN), None)
    known = []
    for run in shown:
        keys = [_loosely(tree) for tree in _inputs(run) if _telling(tree)]
        if not run.mismatch and (places := [tested[key] for key in keys if key in tested]):
            known.append((run, min(places)))
    if not known:
        return None
    literals = ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp
    written = [trees.literal(node) for node in nodes if isinstance(node, literals)]
    answers = {_loosely(tree) for tree in written} | {str(tree).strip() for tree in written if type(tree) in (str, int)}
    lines = [
        line
        for run, line in known
        if (run.expected.output.strip() if run.expected.output else _loosely(run.wanted)) in answers
    ]
    telling = sum(any(map(_telling, _inputs(run))) for run in shown)
    if len(lines) < min(2, telling) or not lines or len(lines) * 3 < telling * 2:
        return None
    return found("hard-coded", "default", min(lines), name=own)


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


def _needed(evidence: Evidence) -> Iterator[tuple[Part, str]]:
    """The other parts that this one uses, and that do not use it in turn; with the student's names for them."""
    work = evidence.work
    own = work.own_name(evidence.part.name)
    reach = work.code.reach(own)
    for part in work.suite.parts:
        for name in {work.own_name(part.name), *work.suite.names.get(part.name, ())} & reach - {own}:
            if own not in work.code.reach(name):
                yield part, name


def _use(evidence: Evidence, name: str) -> int | None:
    definition = evidence.code.definitions.get(evidence.work.own_name(evidence.part.name))
    nodes = ast.walk(definition) if definition else ()
    return min((node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == name), default=None)


def fails_in_other_part(evidence: Evidence) -> Finding | None:
    """The exception or stop is one that the other part's own cases meet too."""
    if evidence.symptom not in ("exception", "stop"):
        return None
    raised = evidence.raised
    for part, name in _needed(evidence):
        if part.name not in evidence.work.loaded.found and undefined_name(raised) == name:
            return found("depends-on", "absent", evidence.line, other=name)
        definition = evidence.code.definitions.get(name)
        for run in evidence.work.visible[part.name] if definition else ():
            if run.mismatch and run.seen.stop == evidence.seen.stop:
                same_error = (
                    raised and run.seen.raised and (run.seen.raised.type, run.seen.line) == (raised.type, evidence.line)
                )
                same_stop = (
                    run.seen.stop
                    and definition
                    and spans(definition, evidence.line)
                    and spans(definition, run.seen.line)
                )
                if same_error or same_stop:
                    return found("depends-on", "default", _use(evidence, name), other=name)
    return None


def uses_failing_part(evidence: Evidence) -> Finding | None:
    """The example went through another part, which gets that call or that answer wrong, or most of its cases."""
    recorded = evidence.recorded
    for part, name in _needed(evidence) if recorded else ():
        definition = evidence.code.definitions.get(name)
        if not recorded or not definition or not any(spans(definition, line) for line in recorded.lines):
            continue
        runs = evidence.work.visible[part.name]
        wrong = [run for run in runs if run.mismatch and run.seen.value and _could_spread(run, evidence)]
        made = {
            tuple(call.variables[parameter].text for parameter in parameters(definition) if parameter in call.variables)
            for call in recorded.calls
            if call.function == name and isinstance(definition, Function)
        }
        that_call = any(run.arguments and tuple(map(trees.show, run.arguments)) in made for run in wrong)
        # A yes-or-no helper has few answers, so the one that it gives wrongly is suspect wherever it turns up.
        mistaken = {str(run.actual) for run in wrong if type(run.actual) is bool}
        that_answer = any(end.function == name and end.value.text in mistaken for end in recorded.returns)
        if that_call or that_answer or len(wrong) * 2 > len(runs):
            return found("depends-on", "result", _use(evidence, name), other=name)
    return None


def _could_spread(run: Run, evidence: Evidence) -> bool:
    assert run.mismatch
    if run.mismatch.channel == "arguments":
        return evidence.symptom == "arguments"
    if run.mismatch.only_types:
        theirs = evidence.example.mismatch
        return bool(theirs and theirs.types == run.mismatch.types) or evidence.symptom == "exception"
    return run.mismatch.channel == "value" or evidence.symptom == "text"
