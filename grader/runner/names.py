"""Finds the exercise's names in the student's namespace, under whichever alias they have there."""

from operator import attrgetter
from typing import Any


def find(names: dict[str, tuple[str, ...]], namespace: dict[str, Any]) -> dict[str, str]:
    """The student's name for each one that exists. A class gets the exercise's names for its members as well."""
    found = {}
    for name, aliases in names.items():
        present = [candidate for candidate in (name, *aliases) if candidate in namespace]
        if present:
            # A variable that happens to have the name does not hide a function under an alias.
            found[name] = next((candidate for candidate in present if callable(namespace[candidate])), present[0])
    for name, aliases in names.items():
        owner, _, member = name.partition(".")
        kind = namespace.get(found.get(owner, owner))
        if member and isinstance(kind, type):
            alias = _member(kind, member, [alias.rpartition(".")[2] for alias in aliases])
            if alias:
                found[name] = alias
    return found


def _member(kind: type, member: str, aliases: list[str]) -> str | None:
    declared = {name: value for base in reversed(kind.__mro__[:-1]) for name, value in vars(base).items()}
    # An instance's attributes exist only once it does, but the methods mention them.
    mentioned = {name for value in declared.values() for name in _names_in(value)}
    for known in (declared, mentioned):
        if member in known:
            return member
        for alias in aliases:
            if alias in known:
                is_method = hasattr(declared.get(alias), "__get__")
                try:
                    setattr(kind, member, declared[alias] if is_method else _forward(alias))
                except (TypeError, AttributeError):
                    return None
                return alias
    return None


def _names_in(method: object) -> tuple[str, ...]:
    code = getattr(method, "__code__", None)
    return code.co_names if code else ()


def _forward(alias: str) -> property:
    return property(attrgetter(alias), lambda instance, value: setattr(instance, alias, value))
