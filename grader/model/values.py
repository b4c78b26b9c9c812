"""Python values as they cross the sandbox's wall: tagged JSON, which `runner.values` writes.

    null, true, 5, "text"                    None, a bool, an int of at most 63 bits, a str
    ["int", "-ff"]                           a larger int, in hex
    ["float", "0.1"]   ["complex", "1.0", "2.0"]   ["bytes", "00ff"]   ["bytearray", "00ff"]
    ["list", item, ...]                      likewise tuple, set and frozenset
    ["dict", key, value, key, value, ...]
    ["array", ["list", ...]]                 a NumPy array
    ["object", "Punt", "Punt(1, 2)"]         anything else; null for the text where the class has no __repr__
    ["cut", "cycle"]                         or "depth" or "size": equal to nothing

A value stays text until it has to be looked into, and never becomes a set or dict outside the sandbox:
a student chooses the keys, and colliding hashes would cost the grader seconds.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NewType

Value = NewType("Value", str)
Tree = Any
"""A parsed Value."""

NONE = Value("null")
MAX_DEPTH = 100
CONTAINERS = ("list", "tuple", "set", "frozenset", "dict")

_BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "frozenset": ("frozenset({", "})")}
_FLOAT = r"-?(?:inf|nan|[0-9]{1,20}(?:\.[0-9]{1,24})?(?:e[+-][0-9]{1,3})?)"
_HEX = "(?:[0-9a-f]{2})*+"
_LEAVES = {
    "int": ("-?[0-9a-f]+",),
    "float": (_FLOAT,),
    "complex": (_FLOAT, _FLOAT),
    "bytes": (_HEX,),
    "bytearray": (_HEX,),
    "cut": ("cycle|depth|size",),
}


def parse(value: Value) -> Tree:
    """The value as a well-formed tree. Whatever else the text holds becomes a cut."""
    try:
        tree = json.loads(value)
        if _well_formed(tree, 0):
            return tree
    except (ValueError, RecursionError):
        pass
    return ["cut", "size"]


def _well_formed(tree: Tree, depth: int) -> bool:
    if type(tree) is not list:
        return tree is None or type(tree) in (bool, str) or (type(tree) is int and tree.bit_length() < 64)
    if not tree or type(tree[0]) is not str or depth > MAX_DEPTH + 1:
        return False
    tag, *rest = tree
    if tag in CONTAINERS or (tag == "array" and len(rest) == 1):
        return (tag != "dict" or len(rest) % 2 == 0) and all(_well_formed(item, depth + 1) for item in rest)
    if tag == "object":
        return len(rest) == 2 and type(rest[0]) is str and (rest[1] is None or type(rest[1]) is str)
    patterns = _LEAVES.get(tag)
    return (
        patterns is not None
        and len(rest) == len(patterns)
        and all(type(text) is str and re.fullmatch(form, text) for form, text in zip(patterns, rest, strict=True))
    )


def type_name(tree: Tree) -> str:
    """`int`, `list`, `NoneType`, a class's own name, and so on."""
    if type(tree) is not list:
        return type(tree).__name__
    return str(tree[1] if tree[0] == "object" else tree[0])


def number(tree: Tree) -> int | float | None:
    """The int or float that the tree stands for; None for anything else, a bool included."""
    if type(tree) is int:
        return tree
    if type(tree) is list and tree[0] in ("int", "float"):
        return int(tree[1], 16) if tree[0] == "int" else float(tree[1])
    return None


def show(value: Value, limit: int = 2000) -> str:
    """The value as Python writes it, cut off with `…` past `limit` characters."""
    return show_tree(parse(value), limit)


def show_tree(tree: Tree, limit: int = 2000) -> str:
    pieces = []
    length = 0
    for piece in _pieces(tree):
        pieces.append(piece)
        length += len(piece)
        if length > limit:
            return "".join(pieces)[:limit] + "…"
    return "".join(pieces)


def _pieces(tree: Tree) -> Iterator[str]:
    if type(tree) is not list:
        yield repr(tree)
        return
    tag, *items = tree
    if tag == "array":
        yield "array("
        yield from _pieces(items[0])
        yield ")"
    elif tag not in CONTAINERS:
        yield _leaf(tag, items)
    elif not items and tag in ("set", "frozenset"):
        yield f"{tag}()"
    else:
        opening, closing = _BRACKETS.get(tag, ("{", "}"))
        yield opening
        for index, item in enumerate(items):
            if index:
                yield ": " if tag == "dict" and index % 2 else ", "
            if type(item) is list:
                yield from _pieces(item)
            else:
                yield repr(item)
        yield ",)" if tag == "tuple" and len(items) == 1 else closing


def _leaf(tag: str, fields: list[Any]) -> str:
    match tag:
        case "int":
            # Python refuses to write more than 4,300 decimal digits.
            whole = int(fields[0], 16)
            return str(whole) if whole.bit_length() < 14_000 else hex(whole)
        case "float":
            return repr(float(fields[0]))
        case "complex":
            return repr(complex(*map(float, fields)))
        case "bytes":
            return repr(bytes.fromhex(fields[0]))
        case "bytearray":
            return repr(bytearray.fromhex(fields[0]))
        case "object":
            text = f"<{fields[0]} object>" if fields[1] is None else str(fields[1])
            return text.encode(errors="backslashreplace").decode()
    return "..."
