"""Draws inputs from a teacher's Hypothesis strategies: the same ones on every run, with many small ones."""

import collections.abc
import math
import string
import types
import typing
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.internal.conjecture import providers

# Hypothesis also draws the constants that it finds in loaded modules, which depend on how the grader was installed.
vars(providers)["is_local_module_file"] = lambda path: False

_SIMPLE: dict[Any, st.SearchStrategy[Any]] = {
    int: st.integers(-10, 20),
    float: st.integers(-2000, 2000).map(lambda hundredths: hundredths / 100),
    bool: st.booleans(),
    str: st.text(string.ascii_lowercase[:6] + "AB 1", max_size=8),
    type(None): st.none(),
}


class StrategyError(Exception):
    """Takes an argument's name and what is wrong with its strategy."""


def from_annotation(kind: Any) -> st.SearchStrategy[Any]:
    """Values that a beginner can work with by hand. Hypothesis's own would ask for `fibonacci(10**18)`."""
    origin, inner = typing.get_origin(kind) or kind, typing.get_args(kind)
    if kind is None or kind in _SIMPLE:
        return _SIMPLE[kind or type(None)]
    if origin is typing.Literal:
        return st.sampled_from(inner)
    if origin in (typing.Union, types.UnionType):
        return st.one_of(*map(from_annotation, inner))
    if origin is tuple and inner and inner[-1] is not ...:
        return st.tuples(*map(from_annotation, inner))
    if origin in (dict, collections.abc.Mapping):
        keys, values = map(from_annotation, inner or (str, int))
        return st.dictionaries(keys, values, max_size=5)
    if origin in (list, tuple, set, frozenset, collections.abc.Sequence, collections.abc.Iterable):
        items = st.lists(from_annotation(inner[0] if inner else int), max_size=6)
        return items.map(origin) if origin in (tuple, set, frozenset) else items
    raise TypeError(f"no inputs follow from the type {getattr(kind, '__name__', kind)}; give `args`")


def python(value: Any) -> str:
    """Text that Python reads back as the value."""
    if type(value) is float and not math.isfinite(value):
        return f"float('{value}')"
    if type(value) is dict:
        return "{" + ", ".join(f"{python(key)}: {python(item)}" for key, item in value.items()) + "}"
    if type(value) is list:
        return f"[{', '.join(map(python, value))}]"
    if type(value) is tuple:
        return f"({', '.join(map(python, value))}{',' * (len(value) == 1)})"
    if type(value) is set and value:
        return "{" + ", ".join(sorted(map(python, value))) + "}"
    return repr(value)


def _words(value: Any) -> str:
    return " ".join(map(_words, value)) if isinstance(value, list | tuple) else str(value)


def _size(value: Any) -> tuple[int, float]:
    """How many things a student has to follow, and how large the numbers are."""
    if isinstance(value, dict):
        value = [item for pair in value.items() for item in pair]
    if isinstance(value, list | tuple | set | frozenset):
        sizes = [_size(item) for item in value]
        return 1 + sum(size[0] for size in sizes), math.fsum(size[1] for size in sizes)
    if isinstance(value, str | bytes):
        return 1 + len(value), 0
    if isinstance(value, int | float) and abs(value) < 1e300:
        return 1, abs(value) + (value < 0) / 2 + len(repr(value))
    return 1, 0 if value is None else 1e300


def _aimed(plain: Any, marks: list[Any]) -> Any:
    """As `integers` or `floats`, but often one of the marks that lie within the bounds."""

    def strategy(min_value: Any = None, max_value: Any = None, **more: Any) -> Any:
        inside = [m for m in marks if (min_value is None or min_value <= m) and (max_value is None or m <= max_value)]
        usual = plain(min_value, max_value, **more)
        return usual | st.sampled_from(inside) if inside and not more else usual

    return strategy


def draw(
    strategies: dict[str, str], annotated: bool, draws: int, marks: tuple[float, ...], scope: dict[str, Any]
) -> list[list[list[Any]]]:
    """Inputs, smallest first. For each argument: its Python text, its text as words, and its text as lines."""
    names = {**vars(typing)} if annotated else {name: getattr(st, name) for name in st.__all__}
    names |= {"st": st, "string": string, "math": math, "assume": hypothesis.assume}
    if marks:
        whole = sorted({math.floor(mark) + step for mark in marks for step in (-1, 0, 1)})
        names |= {"integers": _aimed(st.integers, whole), "floats": _aimed(st.floats, [*map(float, marks)])}
    names |= {name: value for name, value in scope.items() if not name.startswith("__")}
    code = {name: compile(f"({text}\n)", name, "eval") for name, text in strategies.items()}
    ready: dict[str, Any] = {}
    pool: dict[str, list[Any]] = {}
    failure: list[StrategyError] = []

    def strategy(name: str, earlier: dict[str, Any]) -> Any:
        if name in ready:
            return ready[name]
        made = eval(code[name], names | earlier)
        made = from_annotation(made) if annotated else made
        if not isinstance(made, st.SearchStrategy):
            raise TypeError(f"this gives {made!r:.40}, not a strategy; for one fixed value write just(...)")
        if not any(other in strategies[name] for other in earlier):
            ready[name] = made
        return made

    @hypothesis.seed(0)
    @hypothesis.settings(
        max_examples=draws,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(st.data())
    def collect(data: st.DataObject) -> None:
        values: dict[str, Any] = {}
        for name in strategies if not failure else ():
            try:
                values[name] = data.draw(strategy(name, values))
            except hypothesis.errors.UnsatisfiedAssumption:
                raise
            except Exception as error:
                failure.append(StrategyError(name, f"{type(error).__name__}: {error}"))
                return
        pool[python(list(values.values()))] = list(values.values())

    try:
        collect()
    except hypothesis.errors.HypothesisException as error:
        failure.append(StrategyError("", f"no input meets the conditions ({type(error).__name__})"))
    if failure:
        raise StrategyError(": ".join(failure[0].args))
    return [
        [[python(v), _words(v), "\n".join(map(_words, v if isinstance(v, list | tuple) else [v]))] for v in pool[text]]
        for text in sorted(pool, key=lambda text: (_size(pool[text]), len(text), text))
    ]
