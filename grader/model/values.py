"""Python values as they cross the sandbox's wall: tagged JSON, which `runner.values` writes.

    null, true, 5, "text"                    None, a bool, an int of at most 63 bits, a str
    ["int", "-ff"]                           a larger int, in hex
    ["float", "0.1"]   ["complex", "1.0", "2.0"]   ["bytes", "00ff"]   ["bytearray", "00ff"]
    ["list", item, ...]                      likewise tuple, set and frozenset
    ["dict", key, value, key, value, ...]
    ["array", ["list", ...]]                 a NumPy array
    ["object", "Punt", "Punt(1, 2)", content, ...]
                                             anything else; null for the text where the class has no __repr__
    ["cut", "cycle"]                         or "depth" or "size": equal to nothing. Its start may follow, to show
    ["mark", "more"]                         an iterator goes on; in attributes, also "cycle" and "size"

An expected object is compared by its first content or, if it has none, by its text:

    ["attributes", name, value, ...]         of an object of the student's or the exercise's class; `@x` is a property
    ["shared", name, value, ...]             the same, of which only those count that the student's object has too
    ["iterator", item, ...]                  likewise "items" for a deque, and "bag" for a dict's view, without order
    ["table", ["list", column, ...], ["list", label, cell, ...], ...]        a DataFrame, or a Series without columns
    ["written"]                              only expected: any value that Python writes as this text
    ["base", ["tuple", ...]]                 the container that its class extends; never the one that counts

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
    "mark": ("more|cycle|size",),
}
_CONTENTS = ("attributes", "shared", "iterator", "items", "bag", "table", "written", "base")
_PAIRS = ("dict", "attributes", "shared")


def parse(value: Value) -> Tree:
    """The value as a well-formed tree. Whatever else the text holds becomes a cut."""
    try:
        tree = json.loads(value)
        if _well_formed(tree, 0):
            return tree
    except (ValueError, RecursionError):
        pass
    return ["cut", "size"]


def dump(tree: Tree) -> Value:
    return Value(json.dumps(tree, separators=(",", ":")))


def _well_formed(tree: Tree, depth: int, containers: tuple[str, ...] = (*CONTAINERS, "array")) -> bool:
    if type(tree) is not list:
        return tree is None or type(tree) in (bool, str) or (type(tree) is int and tree.bit_length() < 64)
    # The attributes of an object have a depth of their own.
    if not tree or type(tree[0]) is not str or depth > 2 * MAX_DEPTH + 4:
        return False
    tag, *rest = tree
    if tag in containers:
        fits = len(rest) == 1 if tag in ("array", "base") else tag not in _PAIRS or len(rest) % 2 == 0
        return fits and all(_well_formed(item, depth + 1) for item in rest)
    if tag == "object":
        has_head = len(rest) >= 2 and type(rest[0]) is str and (rest[1] is None or type(rest[1]) is str)
        return has_head and all(
            type(item) is list and item[:1] and item[0] in _CONTENTS and _well_formed(item, depth + 1, _CONTENTS)
            for item in rest[2:]
        )
    if tag == "cut" and len(rest) == 2:
        return rest[0] == "size" and _well_formed(rest[1], depth + 1)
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


def contents(tree: Tree) -> list[Tree]:
    """What came of an object besides its text. Empty for any other value."""
    is_object = type(tree) is list and tree[0] == "object"
    return [content for content in tree[3:] if content[0] != "base"] if is_object else []


def sort_key(tree: Tree) -> tuple[int, Tree]:
    """Under it, values that count as the same lie close together."""
    if (value := number(tree)) is not None and value == value:
        return 0, value
    if type(tree) is list and tree[0] in ("list", "tuple"):
        return 1, [sort_key(item) for item in tree[1:]]
    if type(tree) is list and tree[0] in ("set", "frozenset", "dict"):
        return 2, sorted(map(sort_key, pairs(tree) if tree[0] == "dict" else tree[1:]))
    if (held := contents(tree)) and held[0][0] == "attributes":
        return 1, [sort_key(item) for item in held[0][2::2]]
    return 3, json.dumps(tree)


def pairs(tree: Tree) -> list[Tree]:
    """The items of a dict."""
    return [["tuple", key, value] for key, value in zip(tree[1::2], tree[2::2], strict=True)]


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
    elif tag == "object":
        yield from _object_pieces(tree)
    elif tag == "cut" and len(items) == 2:
        yield re.sub(r"(, \.\.\.)+", ", ...", show_tree(items[1])) + "…" * (type(items[1]) is str)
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


def _object_pieces(tree: Tree) -> Iterator[str]:
    name, text = (piece and piece.encode(errors="backslashreplace").decode() for piece in tree[1:3])
    tag, *items = next(iter(contents(tree)), ["nothing"])
    if tag == "iterator":
        yield f"<{name}: "
        yield from _pieces(["list", *items])
        yield ">"
    elif text is not None:
        yield text
    elif tag in ("items", "bag"):
        yield f"{name}("
        yield from _pieces(["list", *items])
        yield ")"
    elif tag in ("attributes", "shared") and items:
        for index, (attribute, held) in enumerate(zip(items[::2], items[1::2], strict=True)):
            yield ", " if index else f"<{name or 'object'}: "
            yield f"{repr(attribute)[1:-1].removeprefix('@')}=" if type(attribute) is str else ""
            yield from _pieces(held)
        yield ">"
    else:
        yield f"<{name} object>"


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
    return "..."
