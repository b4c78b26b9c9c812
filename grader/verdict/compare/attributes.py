"""Whether two objects hold the same, where the student was free to choose the attributes."""

import re
from collections.abc import Callable, Iterator

from grader.model.errors import CannotJudge
from grader.model.values import CONTAINERS, Tree, contents, sort_key, type_name

Alike = Callable[[Tree, Tree], bool]

_PRIVATE_PREFIX = re.compile(r"_[^\W_]\w{0,200}?__|_+|@")
_SHAPES = {"int": "float", "tuple": "list", "frozenset": "set"}


class Undecidable(CannotJudge):
    """The two objects have nothing in common to go by. That is a fault of the exercise, and no student's zero."""


def same_shared(expected: Tree, actual: Tree, alike: Alike) -> bool:
    """Only the public attributes and properties that both have, in the same form."""
    wanted, got = _public(expected), _public(actual)
    pairs = ((wanted[name], got[name]) for name in wanted.keys() & got.keys())
    return all(alike(one, other) for one, other in pairs if _shape(one) == _shape(other))


def same_attributes(expected: Tree, actual: Tree, alike: Alike) -> bool:
    """Each attribute of the reference's is looked for by its name, then by its value. The student may have more."""
    wanted, got = _attributes(expected), _attributes(actual)
    own_names = {_bare(name): name for name in sorted(got, key=lambda name: name[:1] != "_")}
    partners = {name: name if name in got else own_names.get(_bare(name)) for name in wanted}
    if not all(_same_holding([wanted[name]], [got[own]], alike) for name, own in partners.items() if own):
        return False
    unnamed = {name: held for name, held in wanted.items() if not partners[name] and name[:1] != "@"}
    properties = [name for name in wanted if name[:1] == "@"]
    if not unnamed or (properties and all(map(partners.get, properties)) and all(map(_is_private, unnamed))):
        # Properties are how a class shows its private attributes.
        return True
    taken = {_bare(own) for own in partners.values() if own}
    others = {name: held for name, held in got.items() if _bare(name) not in taken and name[:1] != "@"}
    if _same_abbreviated(unnamed, others, alike):
        return True
    return _same_unnamed(unnamed, list(others.values()), alike, has_partners=bool(taken))


def _same_abbreviated(wanted: dict[str, Tree], others: dict[str, Tree], alike: Alike) -> bool:
    """Names such as `b` and `breedte` tell which is which, in whatever order the attributes were made."""
    left = dict(others)
    for name, held in wanted.items():
        partners = [own for own in left if _bare(own).startswith(_bare(name)) or _bare(name).startswith(_bare(own))]
        if len(partners) != 1 or not alike(held, left.pop(partners[0])):
            return False
    return True


def _same_unnamed(wanted: dict[str, Tree], others: list[Tree], alike: Alike, *, has_partners: bool) -> bool:
    if _same_holding(list(wanted.values()), others, alike):
        return has_partners or bool(others)
    missing, left = _match_by_value(wanted, others, alike)
    found = len(wanted) - len(missing)
    lacking = list(missing.values())
    if not missing or (left and _same_holding(lacking, left, alike)):
        return True
    if not all(_is_private(name) or held is None for name, held in missing.items()):
        return False
    if not has_partners and not found:
        if _is_built_otherwise(lacking, others):
            raise Undecidable(
                "the reference keeps a result in private attributes, and this class keeps it in another form; "
                "let the case look at a public attribute or a method"
            )
        return False
    # What remains may be the reference's own bookkeeping, unless the student keeps something else in its place.
    # A flag says nothing without its name: `_lent` is false where `available` is true.
    return len(others) == found or not list(_leaves([held for held in lacking if type(held) is not bool]))


def _is_built_otherwise(expected: list[Tree], actual: list[Tree]) -> bool:
    """As with hours and minutes for a number of minutes. Never where both keep, say, a list."""
    wanted, got = list(_leaves(expected)), list(_leaves(actual))
    containers = {_shape(tree) for tree in expected if type(tree) is list} & set(map(_shape, actual)) - {"float"}
    return bool(wanted and got) and len(wanted) != len(got) and len(expected) != len(actual) and not containers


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


def _public(content: Tree) -> dict[str, Tree]:
    return {_bare(name): held for name, held in _attributes(content).items() if not _is_private(name)}


def _is_private(name: str) -> bool:
    return name[:1] == "_"


def _bare(name: str) -> str:
    """`x` for `@x`, `_x`, `__x` and `_Punt__x`."""
    prefix = _PRIVATE_PREFIX.match(name)
    return name[prefix.end() :] if prefix else name


def _shape(tree: Tree) -> str:
    name = type_name(tree)
    return _SHAPES.get(name, name)
