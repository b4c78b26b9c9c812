"""NameError, AttributeError and the like: a name, attribute, module or file that is not there."""

import ast
import builtins
from dataclasses import dataclass

from grader.code.nodes import RESIZING, Function, Node, called, each, parameters, within
from grader.code.scopes import bound_names, names_read, stores
from grader.diagnose.error_messages import missing_module, says, unbound_name, undefined_name
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.file.left_out import binds
from grader.diagnose.mistakes.classes import attribute_names
from grader.diagnose.rule import first, found, short
from grader.diagnose.spelling import nearest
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


def name_was_left_out(evidence: Evidence) -> Finding | None:
    """The statement that defines the name could not be read, or did not reach its end."""
    if not (name := undefined_name(evidence.raised)):
        return None
    for fault in evidence.work.faults:
        if fault.name == name or binds(evidence.code, name, fault.first, fault.last):
            return found("syntax-error", "needed", fault.line, needed=name)
    for incident in evidence.work.loaded.incidents:
        if binds(evidence.code, name, incident.first, incident.last):
            return found("exception", "name-unfinished", evidence.line, unknown=name, defined=incident.first)
    return None


@dataclass(frozen=True)
class UnknownName:
    """The name of a NameError, where the failing line uses it."""

    evidence: Evidence
    name: str

    @property
    def scope(self) -> Function | ast.Module:
        return self.evidence.code.scope_at(self.evidence.line)

    def on_line(self, kind: type[Node]) -> list[Node]:
        return self.evidence.code.at(kind, self.evidence.line)

    @property
    def is_called(self) -> bool:
        return any(called(node) == self.name for node in self.on_line(ast.Call))

    @property
    def is_dotted(self) -> bool:
        return any(ast.unparse(node.value) == self.name for node in self.on_line(ast.Attribute))

    def because(self, cause: str, **fields: object) -> Finding:
        return found("exception", cause, self.evidence.line, unknown=self.name, **fields)


def _well_known(unknown: UnknownName) -> Finding | None:
    if unknown.name in _OTHER_LANGUAGES and unknown.name != "length":
        return unknown.because("name-typo", instead=_OTHER_LANGUAGES[unknown.name])
    return unknown.because("name-module") if unknown.name in _COMMON_MODULES and unknown.is_dotted else None


def _swapped_with_owner(unknown: UnknownName) -> Finding | None:
    """`remove.items(x)` for `items.remove(x)`."""
    if any(hasattr(kind, unknown.name) for kind in _TYPES.values()):
        for node in unknown.on_line(ast.Attribute):
            if ast.unparse(node.value) == unknown.name and node.attr in bound_names(unknown.scope):
                return unknown.because("name-swapped", owner=node.attr)
    return None


def _lacks_self(unknown: UnknownName) -> Finding | None:
    owner = unknown.evidence.code.parents.get(unknown.scope)
    if not isinstance(owner, ast.ClassDef):
        return None
    members = {node.attr for node in ast.walk(owner) if isinstance(node, ast.Attribute)}
    # In `self.name = name`, the attribute is what is still to be made.
    members -= {node.attr for node in unknown.on_line(ast.Attribute) if isinstance(node.ctx, ast.Store)}
    members |= {node.name for node in owner.body if isinstance(node, Function)}
    return unknown.because("name-self") if unknown.name in members else None


def _not_yet_there(unknown: UnknownName) -> Finding | None:
    code, name = unknown.evidence.code, unknown.name
    if later := stores(code.tree, name):
        return unknown.because("name-unset", defined=later[0].lineno)
    if name in code.definitions:
        return unknown.because("name-later", defined=code.definitions[name].lineno)
    if name in _FROM_MODULES and (unknown.is_called or name == "pi"):
        return unknown.because("name-import", module=_FROM_MODULES[name])
    return None


def _misspelt(unknown: UnknownName) -> Finding | None:
    if unknown.is_called:
        functions = [*unknown.evidence.code.definitions, *dir(builtins)]
        instead = nearest(unknown.name, functions, 0.8) or _OTHER_LANGUAGES.get(unknown.name)
    else:
        # In `ages.remove(age)` or `ages[age]`, the list itself is not what is meant.
        holders = {ast.unparse(node.value) for node in unknown.on_line(ast.Attribute)}
        holders |= {
            ast.unparse(node.value) for node in unknown.on_line(ast.Subscript) if unknown.name in names_read(node.slice)
        }
        instead = nearest(unknown.name, sorted(bound_names(unknown.scope) - holders | {"True", "False", "None"}), 0.8)
    return unknown.because("name-typo", instead=instead) if instead else None


def _meant_otherwise(unknown: UnknownName) -> Finding | None:
    """As a text, as a method, or as the parameter that is never read."""
    if unknown.is_called:
        return unknown.because("name-method") if unknown.name in ("index", "count", *RESIZING) else None
    run, scope = unknown.evidence.example, unknown.scope
    texts = [run.wanted, *(run.case.trial.stdin or "").splitlines(), *(run.expected.output or "").splitlines()]
    if unknown.name in texts and not unknown.is_dotted:
        return unknown.because("name-text")
    unread = [own for own in parameters(scope) if own not in names_read(scope)] if isinstance(scope, Function) else []
    is_result = any(isinstance(node.value, ast.Name) for node in unknown.on_line(ast.Return))
    if len(unread) == 1 and unread != ["self"] and not is_result:
        return unknown.because("name-parameter", parameter=unread[0])
    return None


def _in_other_function(unknown: UnknownName) -> Finding | None:
    for other in unknown.evidence.code.functions:
        if other is not unknown.scope and unknown.name in bound_names(other):
            return unknown.because("name-elsewhere", other=other.name)
    return None


def _unread_item(unknown: UnknownName) -> Finding | None:
    """The loop around the line goes over items, and never uses its variable."""
    for loop in unknown.evidence.code.loops_at(unknown.evidence.line) if not unknown.is_called else ():
        match loop:
            case ast.For(target=ast.Name(id=item), iter=ast.Name()) if item != "_" and item not in names_read(loop):
                return None if unknown.is_dotted else unknown.because("name-typo", instead=item)
    return None


def unknown_name(evidence: Evidence) -> Finding | None:
    if not (name := undefined_name(evidence.raised)):
        return None
    unknown = UnknownName(evidence, name)
    rules = (
        _well_known,
        _swapped_with_owner,
        _lacks_self,
        _not_yet_there,
        _misspelt,
        _meant_otherwise,
        _unread_item,
        _in_other_function,
    )
    fallback = "name-function" if unknown.is_called and evidence.code.tree.body else "name"
    return first(rules, unknown) or unknown.because(fallback)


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
    owner = evidence.code.parents[function]
    if not lines and isinstance(owner, ast.ClassDef) and name in attribute_names(owner):
        return found("exception", "name-self", evidence.line, unknown=name)
    if not lines and (instead := nearest(name, sorted(bound_names(function)), 0.85)):
        return found("exception", "name-typo", evidence.line, unknown=name, instead=instead)
    return found("exception", "unbound", evidence.line, variable=name, lines=lines[:4])


def unknown_attribute(evidence: Evidence) -> Finding | None:
    match = says(
        evidence.raised, "AttributeError", r"^(module |type object )?'([\w.]+)'(?: object)? has no attribute '(\w+)'"
    )
    if not match:
        return None
    kind, attribute = match[2], match[3]
    nodes = [node for node in evidence.code.at(ast.Attribute, evidence.line) if node.attr == attribute]
    written = evidence.quote(nodes[0].value) if len(nodes) == 1 else None
    if kind in ("builtin_function_or_method", "method") and written:
        return found("exception", "not-called", evidence.line, written=written)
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
    name_was_left_out,
    unknown_name,
    no_value_yet,
    unknown_attribute,
    unknown_module,
    unknown_file,
)
