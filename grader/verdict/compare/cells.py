"""Where a table or a large array first differs. Shown whole, both would be cut off before that place."""

from typing import NamedTuple

from grader.model.suite import Comparison
from grader.model.values import Tree, contents, show_tree
from grader.verdict.compare.values import same

_SHOWN_WHOLE = 200
"""An array that takes no more characters than this needs no pointing."""


class DifferingCell(NamedTuple):
    place: str
    """Python to put after the result, such as `.loc[11, 'y']`."""
    expected: Tree
    actual: Tree


def first_cell(expected: Tree, actual: Tree, comparison: Comparison) -> DifferingCell | None:
    if comparison.order == "any" or not type(expected) is type(actual) is list:
        return None
    if expected[0] == actual[0] == "array" and len(show_tree(expected, _SHOWN_WHOLE)) > _SHOWN_WHOLE:
        return _in_array(expected[1], actual[1], (), comparison)
    tables = [held[0][1:] for held in map(contents, (expected, actual)) if held and held[0][0] == "table"]
    if len(tables) == 2 and expected[1] == actual[1] and all(map(_is_table, tables)):
        return _in_table(tables[0], tables[1], comparison)
    return None


def _is_list(tree: Tree) -> bool:
    return type(tree) is list and tree[0] == "list"


def _is_table(rows: list[Tree]) -> bool:
    return bool(rows) and all(map(_is_list, rows)) and all(len(row) == max(len(rows[0]), 2) + 1 for row in rows[1:])


def _in_array(expected: Tree, actual: Tree, path: tuple[int, ...], comparison: Comparison) -> DifferingCell | None:
    if not _is_list(expected) and not _is_list(actual):
        return DifferingCell(str(list(path)), expected, actual)
    if not (_is_list(expected) and _is_list(actual) and len(expected) == len(actual)):
        return None
    for index, (one, other) in enumerate(zip(expected[1:], actual[1:], strict=True)):
        if not same(one, other, comparison):
            return _in_array(one, other, (*path, index), comparison)
    return None


def _in_table(expected: list[Tree], actual: list[Tree], comparison: Comparison) -> DifferingCell | None:
    """The first row has the names of the columns, of which a Series has none. The others start with their label."""
    labels = [["list", *(row[1] for row in rows[1:])] for rows in (expected, actual)]
    for place, (one, other) in {".columns.tolist()": (expected[0], actual[0]), ".index.tolist()": labels}.items():
        if not same(one, other, comparison):
            return DifferingCell(place, one, other)
    columns = [f", {show_tree(name, 100)}" for name in expected[0][1:]] or [""]
    for wanted, got in zip(expected[1:], actual[1:], strict=True):
        for column, one, other in zip(columns, wanted[2:], got[2:], strict=True):
            if not same(one, other, comparison):
                return DifferingCell(f".loc[{show_tree(wanted[1], 100)}{column}]", one, other)
    return None
