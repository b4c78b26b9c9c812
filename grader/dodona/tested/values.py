"""TESTed's values and expressions, as Python text."""

import ast
from dataclasses import dataclass
from typing import Any

from grader.dodona import snippets
from grader.dodona.draft import Unsupported
from grader.dodona.tested.yaml import Scalar, Tagged

_WHOLE = ["integer", "bigint", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]
TYPES = {
    **dict.fromkeys(_WHOLE, "int"),
    **dict.fromkeys(["real", "rational", "single_precision", "double_precision", "double_extended"], "float"),
    **dict.fromkeys(["text", "string", "char", "character"], "str"),
    **dict.fromkeys(["nothing", "null", "undefined"], "None"),
    **dict.fromkeys(["sequence", "array"], "sequence"),
    **dict.fromkeys(["map", "dictionary", "object"], "dict"),
    "fixed_precision": "Decimal",
    "boolean": "bool",
    "list": "list",
    "tuple": "tuple",
    "set": "set",
}
_CONTAINERS = ("sequence", "list", "tuple", "set")
# Those without a capital are from TESTed's first years.
_CONSTANTS = dict.fromkeys(["Null", "Undefined", "null", "undefined"]) | {"true": True, "false": False}


@dataclass(frozen=True)
class TypedValue:
    kind: str
    """A value of TYPES. A `sequence` may be a list or a tuple."""
    text: str = ""
    items: "tuple[TypedValue, ...]" = ()
    """Of a dict: key, value, key, value."""

    def kinds(self) -> set[str]:
        return {self.kind}.union(*(item.kinds() for item in self.items))

    def show(self, sequence: str = "list") -> str:
        kind = sequence if self.kind == "sequence" else self.kind
        if kind == "dict":
            pairs = zip(self.items[::2], self.items[1::2], strict=True)
            return "{" + ", ".join(f"{key.show('tuple')}: {value.show(sequence)}" for key, value in pairs) + "}"
        inside = ", ".join(item.show("tuple" if kind == "set" else sequence) for item in self.items)
        if kind == "set":
            return f"{{{inside}}}" if inside else "set()"
        if kind == "tuple":
            return f"({inside},)" if len(self.items) == 1 else f"({inside})"
        return f"[{inside}]" if kind == "list" else self.text


def from_yaml(data: Any) -> TypedValue:
    if isinstance(data, list):
        return TypedValue("sequence", items=tuple(map(from_yaml, data)))
    if isinstance(data, dict):
        return TypedValue("dict", items=tuple(from_yaml(half) for pair in data.items() for half in pair))
    if not isinstance(data, Tagged):
        return _leaf(data.value if isinstance(data, Scalar) else data)
    if data.tag in ("v", "value"):
        return from_yaml(data.value)
    if data.tag == "expression" and isinstance(data.value, str):
        return from_text(data.value)
    if data.tag not in TYPES:
        raise Unsupported(f"the tag !{data.tag} is not known here")
    if TYPES[data.tag] == "set" and isinstance(data.value, dict):
        return TypedValue("set", items=tuple(map(from_yaml, data.value)))
    if isinstance(data.value, str):
        return _typed(TYPES[data.tag], data.value)
    return _cast(TYPES[data.tag], from_yaml(data.value))


def from_text(text: str) -> TypedValue:
    if (node := snippets.expression(text)) is None or (value := _from_node(node)) is None:
        raise Unsupported(f"`{text[:60]}` is not a value")
    return value


def to_python(source: str, namespace: str, *, verbatim: bool) -> str:
    """A statement of a suite as one types it after the student's code: without casts, and without `submission.`."""
    source = source.strip()
    tree = snippets.parse(source)
    before = ast.dump(tree)
    tree = _Plain(namespace, verbatim).visit(tree)
    if ast.dump(tree) != before:
        source = ast.unparse(tree)
    if namespace in snippets.names(source).reads and namespace not in snippets.names(source).calls:
        raise Unsupported(f"`{source[:60]}` uses the submission as a module")
    return source


def class_name(written: str) -> str:
    """TESTed calls a constructor by its name in PascalCase: `equal_checker` and `Equal_checker` are `EqualChecker`."""
    return "".join(word[:1].upper() + word[1:] for word in written.split("_"))


class _Plain(ast.NodeTransformer):
    def __init__(self, namespace: str, verbatim: bool) -> None:
        self.namespace = namespace
        self.verbatim = verbatim

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id == self.namespace:
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(_CONSTANTS[node.id]) if node.id in _CONSTANTS and not self.verbatim else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if not self.verbatim and (value := _from_node(node)):
            return snippets.expression(value.show()) or node
        if not self.verbatim and isinstance(node.func, ast.Name) and node.func.id[0].isupper():
            node.func.id = class_name(node.func.id)
        return self.generic_visit(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """TESTed's type names mean nothing to Python."""
        return ast.copy_location(ast.Assign([node.target], self.visit(node.value)), node) if node.value else node


def _from_node(node: ast.expr | None) -> TypedValue | None:
    if isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
        halves = zip(node.keys, node.values, strict=True) if isinstance(node, ast.Dict) else [node.elts]
        items = [_from_node(item) for group in halves for item in group]
        kind = {ast.List: "sequence", ast.Tuple: "tuple", ast.Set: "set", ast.Dict: "dict"}[type(node)]
        return None if None in items else TypedValue(kind, items=tuple(filter(None, items)))
    if isinstance(node, ast.Name):
        return _leaf(_CONSTANTS[node.id]) if node.id in _CONSTANTS else None
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in TYPES and not node.keywords:
        kind = TYPES[node.func.id]
        if not node.args:
            return TypedValue(kind) if kind in (*_CONTAINERS, "dict") else None
        inner = _from_node(node.args[0]) if len(node.args) == 1 else None
        try:
            return inner and _cast(kind, inner)
        except Unsupported:
            # `sequence(5)` casts nothing: it calls a function of the student's.
            return None
    return _leaf(ast.literal_eval(node)) if node and snippets.is_literal(node) else None


def _cast(kind: str, value: TypedValue) -> TypedValue:
    if kind == value.kind:
        return value
    if kind in _CONTAINERS and value.kind in _CONTAINERS:
        return TypedValue(kind, items=value.items)
    if kind in ("float", "Decimal") and value.kind in ("int", "float"):
        return _typed(kind, value.text)
    if kind == "Decimal" and value.kind == "str":
        return TypedValue(kind, f"Decimal({value.text})")
    raise Unsupported(f"`{value.show()[:60]}` is no {kind}")


def _typed(kind: str, text: str) -> TypedValue:
    try:
        match kind:
            case "int" | "float":
                return _leaf(int(text) if kind == "int" else float(text))
            case "bool":
                return _leaf(text.lower() in ("true", "yes", "on", "1"))
            case "str" | "None":
                return _leaf(text if kind == "str" else None)
            case "Decimal":
                return TypedValue(kind, f"Decimal({text!r})")
    except ValueError:
        pass
    raise Unsupported(f"`{text[:60]}` is no {kind}")


def _leaf(value: object) -> TypedValue:
    text = repr(value)
    return TypedValue(type(value).__name__ if value is not None else "None", _SPECIAL.get(text, text))


_SPECIAL = {name: f"float('{name}')" for name in ("inf", "-inf", "nan")}
