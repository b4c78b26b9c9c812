"""Exceptions from asking for what is not there: an index, a key, a name, an attribute, a module or a file."""

import ast
import builtins

from grader.diagnose.calling import nearest
from grader.diagnose.code import RESIZING, Function, called, each, names_read, parameters, stores, within
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.messages import missing_module, says, undefined_name
from grader.diagnose.objects import attribute_names
from grader.diagnose.rule import found, short
from grader.model.result import Finding

_OTHER_LANGUAGES = {"true": "True", "false": "False", "null": "None", "none": "None", "length": "len"}
_FROM_MODULES = {
    **dict.fromkeys(("sqrt", "pi", "floor", "ceil", "sin", "cos", "tan", "log", "exp", "factorial", "gcd"), "math"),
    **dict.fromkeys(("randint", "shuffle", "choice"), "random"),
    **dict.fromkeys(("Counter", "OrderedDict", "defaultdict", "deque"), "collections"),
    "reduce": "functools",
}
_COMMON_MODULES = ("math", "random", "sys", "os", "re", "itertools", "collections", "datetime", "heapq", "csv", "json")
_TYPES = {kind.__name__: kind for kind in (int, float, str, list, tuple, set, dict, range)}
_METHODS = {("list", "add"): "append", ("list", "push"): "append", ("set", "append"): "add", ("list", "find"): "index"}


def _subscript(evidence: Evidence) -> ast.Subscript | None:
    if node := evidence.culprit(ast.Subscript):
        return node
    # Python 3.10 does not say where on the line it was. One index that is out of range will do.
    outside = {
        ast.unparse(node): node
        for node in evidence.code.at(ast.Subscript, evidence.line)
        if type(index := evidence.value(node.slice)) is int
        and (length := evidence.length(node.value)) is not None
        and not -length <= index < length
    }
    return next(iter(outside.values())) if len(outside) == 1 else None


def _later_guard(evidence: Evidence, variable: str) -> int | None:
    """The line of a test for being empty that comes too late."""
    forms = [f"not {variable}", f"len({variable}) == 0", *(f"{variable} == {empty}" for empty in ("[]", "()", "''"))]
    for choice in each(ast.If, evidence.code.scope_at(evidence.line)):
        tests = choice.test.values if isinstance(choice.test, ast.BoolOp) else [choice.test]
        if (
            choice.lineno > (evidence.line or 0)
            and not evidence.times(choice)
            and set(map(ast.unparse, tests)) & set(forms)
        ):
            return choice.lineno
    return None


def _counting_loop(evidence: Evidence, node: ast.Subscript) -> int | None:
    """The line of the loop whose bounds let this index through."""
    for loop in evidence.code.loops_at(evidence.line):
        counter = loop.test if isinstance(loop, ast.While) else loop.target
        if loop.lineno != evidence.line and names_read(node.slice) & {name.id for name in each(ast.Name, [counter])}:
            return loop.lineno
    return None


def index_out_of_range(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "IndexError", r"^(?!pop)(\w+) (assignment |object )?index out of range")
    if not match:
        return None
    node = _subscript(evidence)
    length = evidence.length(node.value) if node else None
    index = evidence.value(node.slice) if node else None
    written = evidence.code.text(node) if node else None
    if not node or length is None or (length and not (type(index) is int and not -length <= index < length)):
        return found("exception", "index-unknown", evidence.line, written=written)
    variable = evidence.code.text(node.value)
    if isinstance(node.ctx, ast.Store) and index == length:
        return found("exception", "index-assign", evidence.line, written=written, variable=variable, length=length)
    if length == 0:
        guard = _later_guard(evidence, ast.unparse(node.value))
        scope = evidence.code.scope_at(evidence.line)
        # A list that the function itself starts empty says nothing about a loop's bounds.
        fresh = f"{variable} = []" in map(ast.unparse, each(ast.Assign, scope))
        loop = None if fresh else _counting_loop(evidence, node)
        fields = {"guard": guard, "loop": loop, "built": bool(stores(scope, variable))}
        return found("exception", "index-empty", evidence.line, written=written, variable=variable, **fields)
    asked = f"{variable}[{index}]"
    return found(
        "exception",
        "index",
        evidence.line,
        asked=asked,
        written=None if written == asked else written,
        variable=variable,
        length=length,
        negative=type(index) is int and index < 0,
        text=match[1] == "string",
    )


def pop_too_far(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "IndexError", "^pop (from|index)")
    if not match:
        return None
    call = evidence.culprit(ast.Call)
    variable = evidence.code.text(call.func.value) if call and isinstance(call.func, ast.Attribute) else None
    return found("exception", "pop-empty" if match[1] == "from" else "pop-index", evidence.line, variable=variable)


def _key_test(evidence: Evidence, node: ast.Subscript) -> int | None:
    """The line of an `if` around the look-up that already asks whether this key is `in` something."""
    for choice in evidence.code.around(node):
        for test in each(ast.Compare, [choice.test]) if isinstance(choice, ast.If) else ():
            if isinstance(test.ops[0], ast.In | ast.NotIn) and ast.unparse(test.left) == ast.unparse(node.slice):
                return test.lineno
    return None


def missing_key(evidence: Evidence) -> Finding | None:
    if not evidence.raised or not says(evidence.raised, "KeyError"):
        return None
    node = evidence.culprit(ast.Subscript)
    if not node and (evidence.code.at(ast.Call, evidence.line) or not evidence.code.at(ast.Subscript, evidence.line)):
        return None
    variable = evidence.code.text(node.value) if node else None
    key, test = short(evidence.raised.message, 60), _key_test(evidence, node) if node else None
    return found("exception", "key", evidence.line, key=key, variable=variable, test=test)


def missing_item(evidence: Evidence) -> Finding | None:
    pattern = r"^list\.(remove)\(x\)|^(?:tuple|list)\.index\(x\)|is not in list$|^substring not found"
    if not (match := says(evidence.raised, "ValueError", pattern)):
        return None
    method = match[1] or "index"
    calls = [call for call in evidence.code.at(ast.Call, evidence.line) if called(call) == method]
    match evidence.culprit(ast.Call) or (calls[0] if len(calls) == 1 else None):
        case ast.Call(func=ast.Attribute(value=holder, attr=name), args=[item]) if name == method:
            return found(
                "exception",
                "not-in-list",
                evidence.line,
                method=method,
                item=evidence.shown(item) or evidence.code.text(item),
                variable=evidence.code.text(holder),
                value=evidence.shown(holder),
            )
    return None


def name_was_left_out(evidence: Evidence) -> Finding | None:
    """The statement that defines the name could not be read, or did not reach its end."""
    if not (name := undefined_name(evidence.raised)):
        return None
    for fault in evidence.code.faults:
        if fault.name == name or evidence.code.binds(name, fault.first, fault.last):
            return found("syntax-error", "needed", fault.line, needed=name)
    for incident in evidence.work.loaded.incidents:
        if evidence.code.binds(name, incident.first, incident.last):
            return found("exception", "name-unfinished", evidence.line, unknown=name, defined=incident.first)
    return None


def _inner_functions(function: Function) -> list[str]:
    return [node.name for node in within(function) if isinstance(node, Function)]


def unknown_name(evidence: Evidence) -> Finding | None:
    if not (name := undefined_name(evidence.raised)):
        return None
    code, line = evidence.code, evidence.line
    scope = code.scope_at(line)

    def because(cause: str, **fields: object) -> Finding:
        return found("exception", cause, line, unknown=name, **fields)

    if name in _OTHER_LANGUAGES and name != "length":
        return because("name-typo", instead=_OTHER_LANGUAGES[name])
    dotted = any(isinstance(node.value, ast.Name) and node.value.id == name for node in code.at(ast.Attribute, line))
    if name in _COMMON_MODULES and dotted:
        return because("name-module")
    if isinstance(scope, Function) and isinstance(owner := next(code.around(scope)), ast.ClassDef):
        members = {node.attr for node in ast.walk(owner) if isinstance(node, ast.Attribute)}
        # In `self.name = name`, the attribute is what is still to be made.
        members -= {node.attr for node in code.at(ast.Attribute, line) if isinstance(node.ctx, ast.Store)}
        if name in members | {node.name for node in owner.body if isinstance(node, Function)}:
            return because("name-self")
    if later := stores(code.tree, name):
        return because("name-unset", defined=later[0].lineno)
    if name in code.definitions:
        return because("name-later", defined=code.definitions[name].lineno)
    is_called = any(called(node) == name for node in code.at(ast.Call, line))
    if name in _FROM_MODULES and (is_called or name == "pi"):
        return because("name-import", module=_FROM_MODULES[name])
    known = {node.id for node in each(ast.Name, scope) if isinstance(node.ctx, ast.Store)}
    known |= set(parameters(scope)) if isinstance(scope, Function) else set()
    # In `ages.remove(age)` or `ages[age]`, the list itself is not what is meant.
    holders: list[ast.Attribute | ast.Subscript] = [*code.at(ast.Attribute, line), *code.at(ast.Subscript, line)]
    known -= {ast.unparse(node.value) for node in holders}
    candidates = [*code.definitions, *dir(builtins)] if is_called else sorted(known | {"True", "False", "None"})
    if instead := nearest(name, candidates, 0.8) or (_OTHER_LANGUAGES.get(name) if is_called else None):
        return because("name-typo", instead=instead)
    run = evidence.example
    texts = [run.wanted, *(run.case.trial.stdin or "").splitlines(), *(run.expected.output or "").splitlines()]
    if name in texts and not is_called and not dotted:
        return because("name-text")
    if is_called and name in ("index", "count", *RESIZING):
        return because("name-method")
    unread = [own for own in parameters(scope) if own not in names_read(scope)] if isinstance(scope, Function) else []
    is_result = any(isinstance(node.value, ast.Name) for node in code.at(ast.Return, line))
    if len(unread) == 1 and unread != ["self"] and not is_called and not is_result:
        return because("name-parameter", parameter=unread[0])
    for other in code.functions:
        if other is not scope and (stores(other, name) or name in parameters(other) or name in _inner_functions(other)):
            return because("name-elsewhere", other=other.name)
    return because("name-function" if is_called and code.tree.body else "name")


def unbound_name(evidence: Evidence) -> str | None:
    match = says(evidence.raised, "UnboundLocalError", r"variable '(\w+)'")
    return match[1] if match else None


def no_value_yet(evidence: Evidence) -> Finding | None:
    function = evidence.code.function_at(evidence.line)
    if not (name := unbound_name(evidence)) or not function:
        return None
    if stores(evidence.code.tree, name):
        return found("exception", "unbound-global", evidence.line, variable=name)
    for loop in each(ast.For, function) if evidence.recorded else ():
        counted = evidence.recorded.loops.get(loop.lineno) if evidence.recorded else None
        updates = {node.target for node in each(ast.AugAssign, loop.body)}
        if counted and not counted.rounds and set(stores([loop.target, *loop.body], name)) - updates:
            return found("exception", "unbound-loop", evidence.line, variable=name, loop=loop.lineno)
    updates = {node.target for node in each(ast.AugAssign, function)}
    lines = sorted({node.lineno for node in stores(function, name) if node not in updates} - {evidence.line})
    owner = next(evidence.code.around(function))
    if not lines and isinstance(owner, ast.ClassDef) and name in attribute_names(owner):
        return found("exception", "name-self", evidence.line, unknown=name)
    return found("exception", "unbound", evidence.line, variable=name, lines=lines[:4])


def unknown_attribute(evidence: Evidence) -> Finding | None:
    match = says(
        evidence.raised, "AttributeError", r"^(module |type object )?'([\w.]+)'(?: object)? has no attribute '(\w+)'"
    )
    if not match:
        return None
    kind, attribute = match[2], match[3]
    nodes = [node for node in evidence.code.at(ast.Attribute, evidence.line) if node.attr == attribute]
    written = evidence.code.text(nodes[0].value) if len(nodes) == 1 else None
    instead = None
    if isinstance(owner := evidence.code.definitions.get(kind), ast.ClassDef):
        members = [
            node.attr for node in ast.walk(owner) if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        ]
        members += [node.name for node in within(owner) if isinstance(node, Function)]
        instead = None if attribute in members else nearest(attribute, members)
        return found("exception", "attribute-own", evidence.line, owner=kind, attribute=attribute, instead=instead)
    if match[1] == "module ":
        return found("exception", "attribute-module", evidence.line, module=kind, attribute=attribute)
    if kind in _TYPES:
        public = [name for name in dir(_TYPES[kind]) if not name.startswith("_")]
        instead = _METHODS.get((kind, attribute)) or nearest(attribute, public)
    of_lists = kind in ("tuple", "str") and attribute in (
        "append",
        "extend",
        "insert",
        "remove",
        "pop",
        "sort",
        "reverse",
    )
    cause = "attribute-immutable" if of_lists else "attribute"
    return found("exception", cause, evidence.line, type=kind, attribute=attribute, written=written, instead=instead)


def unknown_module(evidence: Evidence) -> Finding | None:
    if not (module := missing_module(evidence.raised)):
        return None
    instead = nearest(module, _COMMON_MODULES, 0.8)
    return found("exception", "module", evidence.line, module=module, instead=instead)


def unknown_file(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "FileNotFoundError", r": (['\"])(.*)\1$")):
        return None
    there = sorted({*evidence.work.suite.files, *evidence.example.case.trial.files})
    path = short(match[2].replace("\\\\", "\\"), 80)
    return found("exception", "file", evidence.line, path=path, files=there[:4])


RULES: tuple[Rule, ...] = (
    index_out_of_range,
    pop_too_far,
    missing_key,
    missing_item,
    name_was_left_out,
    unknown_name,
    no_value_yet,
    unknown_attribute,
    unknown_module,
    unknown_file,
)
