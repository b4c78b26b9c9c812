"""Brings the suite of a pack that release 1.0.0 made up to date."""

import ast
import re

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise.literals import literal
from grader.exercise.reply_size import with_reply_size
from grader.model.observation import Change
from grader.model.suite import Case, Suite
from grader.model.values import Tree, Value, dump, parse

# A string, which stays as it is, or the start or the end of `<Punt: x=1, y=2>`.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|<(\w+): |(>)""")


def migrated(suite: Suite) -> Suite:
    return replace(suite, parts=tuple(replace(part, cases=tuple(map(_case, part.cases))) for part in suite.parts))


def _case(case: Case) -> Case:
    expected = tuple(
        replace(step, changes=tuple(Change(c.argument, _argument(c.before), _argument(c.after)) for c in step.changes))
        for step in case.expected
    )
    return with_reply_size(replace(case, expected=expected, alternatives=tuple(map(_case, case.alternatives))))


def _argument(value: Value) -> Value:
    """The attributes of an object were stored as one text."""
    return dump(_with_attributes(parse(value))) if '["object",' in value else value


def _with_attributes(tree: Tree) -> Tree:
    if type(tree) is not list:
        return tree
    if tree[0] != "object" or not (tree[2] or "").startswith(f"<{tree[1]}: "):
        return list(map(_with_attributes, tree))
    as_calls = _TOKEN.sub(lambda token: f"_{token[1]}(" if token[1] else ")" if token[2] else token[0], tree[2])
    try:
        return _tree(parse_or_raise(as_calls, "eval").body)
    except UNREADABLE:
        return ["object", tree[1], None, ["shared"]]


def _tree(node: ast.expr | None) -> Tree:
    match node:
        case ast.Call(ast.Name(name), [], keywords) if name.startswith("_"):
            held = [item for keyword in keywords for item in (keyword.arg, _tree(keyword.value))]
            return ["object", name[1:], None, ["attributes", *held]]
        case ast.List(items) | ast.Set(items):
            return ["list" if isinstance(node, ast.List) else "set", *map(_tree, items)]
        case ast.Dict(keys, values):
            return ["dict", *(_tree(item) for pair in zip(keys, values, strict=True) for item in pair)]
        case ast.expr() if value := literal(ast.unparse(node)):
            return parse(value)
    raise ValueError("no value")
