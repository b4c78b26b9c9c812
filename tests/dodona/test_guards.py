"""Suites come from strangers' repositories: they may not reach, run or exhaust anything."""

import contextlib
import json
import tempfile
from pathlib import Path

import pytest
import yaml
from harness import write
from hypothesis import given
from hypothesis import strategies as st

from grader.dodona import convert, document, suites
from grader.dodona.draft import DodonaCase, DodonaExercise, DodonaStep, Unsupported
from grader.dodona.naming import folder_names
from grader.dodona.source import Activity
from grader.dodona.tested import yaml as tested_yaml
from grader.exercise import loader
from grader.model.errors import ExerciseError

SUITE = "evaluation/suite.yaml"
PLAIN = '- {tab: T, testcases: [{expression: "f()", return: "é"}]}\n'


def test_no_path_or_link_leads_outside(tmp_path, sandbox):
    secret = write(tmp_path, {"buiten/geheim.txt": "WACHTWOORD"}) / "buiten/geheim.txt"
    testcases = [
        {"expression": "f()", "return": 1},
        {"expression": "f()", "file": {"content": "../../buiten/geheim.txt", "location": "a"}},
        {"expression": "f()", "input_files": [{"path": "../ontsnapt", "content": "x"}]},
        {"stdin": {"path": str(secret)}},
    ]
    files = {"config.json": "{}", SUITE: json.dumps([{"tab": "T", "testcases": testcases}]), "workdir/a": "a"}
    source = write(tmp_path / "bron", files).resolve()
    (source / "workdir/link.txt").symlink_to(secret)
    (source / "solution").symlink_to(secret.parent)
    outcome = convert.convert(Activity(source, source), tmp_path / "uit", sandbox)
    assert len(outcome.losses) == 5
    assert not any(b"WACHTWOORD" in path.read_bytes() for path in (tmp_path / "uit").rglob("*") if path.is_file())


def test_imported_code_runs_in_the_sandbox_only(tmp_path, imported, sandbox):
    if sandbox.isolation != "full":
        pytest.skip("this machine's sandbox does not confine files")
    touch = f"open({str(tmp_path / 'ran')!r}, 'w')"
    suite = f"""
        - tab: T
          testcases:
            - expression: "f({touch})"
              return: !oracle {{oracle: custom_check, file: o.py, value: 1}}
            - expression: "f()"
              return: !!python/object/apply:builtins.eval ["{touch}"]
            - {{expression: "f()", return: !expression "{touch}"}}
    """
    files = {SUITE: suite, "evaluation/o.py": f"{touch}\ndef evaluate(c): pass", "solution/solution.py": touch}
    assert imported(files, whole=False).outcome.status == "imported"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 8}]\n" for n in range(7)), "aliases written out"),
        ("&a [*a]", "no finished anchor"),
        ("[" * 200 + "]" * 200, "levels deep"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(80)), "levels deep"),
    ],
    ids=["wide", "cycle", "deep", "deep aliases"],
)
def test_yaml_that_blows_up_is_refused(text, words):
    with pytest.raises(Unsupported, match=words):
        tested_yaml.load(text, "suite.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(imported, encoding):
    saved = imported({SUITE: PLAIN.replace("\n", "\r\n").encode(encoding)})
    assert saved.document == imported({SUITE: PLAIN}).document


@given(st.lists(st.lists(st.sampled_from(["a", "A", "a-a", "a-2", "con", "x:y", "."]), min_size=1).map("/".join)))
def test_folder_names_stay_apart(labels):
    names = folder_names(labels)
    assert len({name.casefold() for name in names}) == len(labels)
    assert all(name.strip(".") and "/" not in name and ":" not in name for name in names)


TEXT = st.lists(st.sampled_from([*"a1 \n\t#:'\"\\\x85\u2028é", ">>> ", "... ", "<BLANKLINE>", "Traceback ("])).map(
    "".join
)


@given(TEXT, TEXT)
def test_any_text_survives_being_written(printed, returned):
    cases = [
        DodonaCase((DodonaStep("f()", returns="None", stdout=printed + "\n"),)),
        DodonaCase((DodonaStep("g()", returns=repr(returned)),)),
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "exercise.yaml").write_bytes(document.text({}, DodonaExercise(cases), []).encode())
        f, g = (part.cases[0].stated[0] for part in loader.load(Path(folder)).parts)
    assert (f.text or f.expected.output).removesuffix("\n") in (printed, printed.removesuffix("\n"))
    assert g.text == repr(returned) + "\n" or json.loads(g.expected.value) == returned


def read_or_refuse(files):
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Unsupported):
        source = write(folder, {name: text.encode() for name, text in files.items()}).resolve()
        draft = suites.read(Activity(source, source), {})
        Path(folder, "exercise.yaml").write_bytes(document.text({}, draft, []).encode())
        with contextlib.suppress(ExerciseError):
            assert loader.load(source).parts


KEYS = "expression statement stdin arguments stdout stderr return exception exit_code file output_files input_files"
KEYS += " config data content path location oracle value types python message roundTo tryFloatingPoint applyRounding"
DATA = st.recursive(
    st.sampled_from([None, True, 1, 1.5, float("nan"), "", "f(1)", "x = F()", "x", "custom_check", "set()", "("]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
    max_leaves=6,
)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS.split()[:13]), DATA, max_size=3) | DATA, max_size=3))
def test_any_tested_suite_is_read_or_refused(testcases):
    read_or_refuse({SUITE: yaml.safe_dump([{"tab": "T", "contexts": [{"testcases": testcases}]}])})
    plan = {"tabs": [{"contexts": [{"testcases": [{"input": case, "output": case} for case in testcases]}]}]}
    read_or_refuse({"evaluation/plan.json": json.dumps(plan)})


LINES = [">>> f(1)", ">>> x = F()", ">>> x.a # doctest: +REPR", ">>> f() # doctest: +STDOUT +RETURN", ">>> import os"]
LINES += [">>>", "... 1", "", "1", "a b", "Traceback (most recent call last):", "E: x", "---", "<DEFINITION>"]
LINES += ["</DEFINITION>", "<OUTPUTPROCESSOR>", "OutputProcessor()", "</OUTPUTPROCESSOR>", '<FILE name="a" />']
LINES += ['<LANGUAGE code="nl">', '<fixed from="f" to="(" />', '<LANGUAGE code="nl" />', "block count: multi"]
LINES += ["input block size: 1", "output block size: ends with", "ignore fp rounding: x", "time limit: -1"]
FILE = st.lists(st.sampled_from(LINES), max_size=10).map("\n".join)


@given(FILE, FILE)
def test_any_pair_is_read_or_refused(given_text, expected):
    read_or_refuse({"evaluation/0.in": given_text, "evaluation/0.out": expected})
