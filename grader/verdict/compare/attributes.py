"""Whether two objects hold the same, where the student was free to choose the attributes."""

import re
from collections.abc import Callable, Iterator

from grader.model.values import CONTAINERS, Tree, contents, sort_key, type_name

Alike = Callable[[Tree, Tree], bool]

_PRIVATE_PREFIX = re.compile(r"_[^\W_]\w{0,200}?__|_+")
_SHAPES = {"int": "float", "tuple": "list", "frozenset": "set"}


def same_shared(expected: Tree, actual: Tree, alike: Alike) -> bool:
    """Only the public attributes that both have, in the same form."""
    got = _attributes(actual)
    pairs = ((held, got[name]) for name, held in _attributes(expected).items() if name in got and name[:1] != "_")
    return all(alike(one, other) for one, other in pairs if _shape(one) == _shape(other))


def same_attributes(expected: Tree, actual: Tree, alike: Alike) -> bool:
    """Each attribute of the reference's is looked for by its name, then by its value. The student may have more."""
    wanted, got = _attributes(expected), _attributes(actual)
    by_bare_name = {_bare(name): name for name in got}
    unnamed = {}
    for name, held in wanted.items():
        partner = name if name in got else by_bare_name.get(_bare(name), name)
        if partner not in got:
            unnamed[name] = held
        elif not _same_holding([held], [got.pop(partner)], alike):
            return False
    others = list(got.values())
    if not unnamed or _same_holding(list(unnamed.values()), others, alike):
        return True
    missing, left = _match_by_value(unnamed, others, alike)
    if not missing or _same_holding(list(missing.values()), left, alike):
        return len(missing) < len(wanted) or bool(left)
    # What remains may be the reference's own bookkeeping, unless the student keeps something else in its place.
    is_replaced = len(others) > len(unnamed) - len(missing) and any(True for _ in _leaves(list(missing.values())))
    is_private = all(name[:1] == "_" or held is None for name, held in missing.items())
    return is_private and not is_replaced and len(missing) < len(wanted)


def _match_by_value(wanted: dict[str, Tree], others: list[Tree], alike: Alike) -> tuple[dict[str, Tree], list[Tree]]:
    """What is left on both sides. Attributes of one type keep their order, or `(2, 1)` would pass for `(1, 2)`."""
    missing = {}
    for name, held in wanted.items():
        place = next((place for place, other in enumerate(others) if alike(held, other)), None)
        if place is None:
            missing[name] = held
        else:
            others = [other for other in others[:place] if _shape(other) != _shape(held)] + others[place + 1 :]
    return missing, others


def _same_holding(expected: list[Tree], actual: list[Tree], alike: Alike) -> bool:
    """Kept in another form, such as `x` and `y` in one tuple, it is enough that the same values are there."""
    if list(map(_shape, expected)) == list(map(_shape, actual)):
        return all(map(alike, expected, actual))
    if len(expected) == len(actual) == 1 and _is_named_class(expected[0]) and contents(actual[0]):
        return False
    wanted, got = list(_leaves(expected)), list(_leaves(actual))
    if "set" in map(_shape, [*expected, *actual]):
        wanted, got = sorted(wanted, key=sort_key), sorted(got, key=sort_key)
    return len(wanted) == len(got) and all(map(alike, wanted, got))


def _is_named_class(tree: Tree) -> bool:
    """An object of a class that the exercise names. One of another class is no other form of it."""
    return any(held[0] == "attributes" and tree[1] for held in contents(tree))


def _leaves(trees: list[Tree]) -> Iterator[Tree]:
    for tree in trees:
        if type(tree) is list and tree[0] in (*CONTAINERS, "array"):
            yield from _leaves(tree[1:])
        elif held := contents(tree):
            yield from _leaves(held[0][2::2] if held[0][0] == "attributes" else held[0][1:])
        elif tree is not None and tree != ["mark", "cycle"]:
            yield tree


def _attributes(content: Tree) -> dict[str, Tree]:
    return {str(name): held for name, held in zip(content[1::2], content[2::2], strict=True)}


def _bare(name: str) -> str:
    """`x` for `_x`, `__x` and `_Punt__x`."""
    prefix = _PRIVATE_PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def _shape(tree: Tree) -> str:
    name = type_name(tree)
    return _SHAPES.get(name, name)
