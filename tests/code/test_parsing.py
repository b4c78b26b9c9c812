import ast
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

from grader.code.definitions import defined_names
from grader.code.parsing import compiles, parse
from grader.code.scopes import bound_names
from grader.code.source import Source

NOISY = "x = '\\d'\nif x is 1: pass\ny = 1if x else 2\n"


def test_threads_parse_without_warnings_and_leave_other_warnings_alone():
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")

        def work(number):
            warnings.warn(f"the application's own {number}", stacklevel=1)
            return parse(NOISY) is not None and compiles(NOISY)

        with ThreadPoolExecutor(8) as pool:
            assert all(pool.map(work, range(200)))
    assert [warning.category for warning in seen] == [UserWarning] * 200


@pytest.mark.parametrize(
    "text",
    ["x = " + "1+" * 400 + "1", "x = " + "1+" * 50_000 + "1", "(" * 5000, "-" * 100_000 + "1", "1\n" * 200_000, "\0"],
    ids=["deep", "deeper", "brackets", "signs", "long", "null"],
)
def test_a_hostile_text_has_no_tree(text):
    assert parse(text) is None
    assert Source.read(text).functions == []


def test_whatever_is_parsed_can_be_written_back():
    deepest = max(size for size in range(150, 210) if parse("1+" * size + "1"))
    tree = parse("1+" * deepest + "1")
    assert ast.unparse(tree).count("+") == ast.dump(tree).count("Add") == deepest


def test_broken_lines_are_left_out_and_the_others_keep_their_numbers():
    assert Source.read("def a(:\n  1\ndef b(): pass\n", [(1, 2)]).definitions["b"].lineno == 3


def test_reach_follows_functions_and_constants():
    graph = Source.read("N = len(T)\ndef a(): return b()\ndef b(): return N + b()\ndef c(): return a\n").graph
    assert graph.reach("a") == {"b", "N", "len", "T"}
    assert "b" in graph.reach("b")


def test_bound_names_stay_in_their_scope():
    tree = parse("import os.path\ndef f(a):\n    b = lambda c: c\n    def g(): d = 1\n")
    assert bound_names(tree) == {"os", "f"}
    assert bound_names(tree.body[1]) == {"a", "b", "c", "g"}


def test_definitions_are_found_in_broken_files_and_notebooks():
    text = "\ufeffdef één(x)\nclass B:\n    def c (self):\nclass notes for today\n"
    assert defined_names(text) == ["één", "B", "c"]
    assert defined_names(text, top_level=True) == ["één", "B"]
    assert defined_names('{"source": [\n    "def f(x):\\n",\n') == ["f"]
