import base64
import zipfile

import pytest
from harness import check, run, write

from grader.exercise import catalogue
from grader.model.errors import ExerciseError
from grader.packs import students

# Whatever students must not get has the word `kanarie` in it.
FILES = {
    "exercise.yaml": """
        format: 1
        title: Dubbel
        statement: statement.md
        reference: reference.py
        functions:
          dubbel:
            points: 3
            cases:
              - call: dubbel('a')
                check: {file: checks.py, function: is_dubbel, modules: [hulp.py]}
            hidden:
              - call: dubbel('kanarie')
                stdin: kanarie
                files: [kanarie.txt]
                hint: kanarie
                check: {file: checks.py, function: kanarie, data: "'kanarie'"}
                or: [">>> dubbel('kanarie2')\\n'kanarie'"]
              - call: dubbel('b')
                check: kanarie.py:goed
          half:
            hidden: |
              >>> half('kanarie')
        """,
    "statement.md": "Schrijf `dubbel` en `half`.",
    "reference.py": "def dubbel(kanarie_=''): return kanarie_ * 2\ndef half(s): return s[: len(s) // 2]  # kanarie",
    "kanarie.txt": "kanarie",
    "kanarie.py": "def goed(case): return case.actual == 'bb'",
    "hulp.py": "def twee(s): return s + s\ndef ook_kanarie(): return True",
    "checks.py": """
        import hulp
        GEHEIM = 'kanarie' * 2
        def is_dubbel(case): return case.actual == hulp.twee(case.args[0])
        # Voor de kanarie.
        def kanarie(case): return case.actual == GEHEIM and hulp.ook_kanarie()
        """,
}


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    done = run("pack", write(folder / "dubbel", FILES), "--for", "students", "-o", folder / "dubbel.zip")
    assert done.returncode == 0, done.stderr
    return folder / "dubbel.zip"


def test_holds_nothing_secret(pack):
    with zipfile.ZipFile(pack) as archive:
        content = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    assert b"is_dubbel" in content
    assert b"kanarie" not in content
    assert base64.b64encode(b"kanarie") not in content


def test_check_works_and_owns_up_to_the_part_that_it_cannot_check(pack, tmp_path):
    right = check(tmp_path, "def dubbel(s): return s + s", pack)
    assert (right["status"], right["max_score"], [part["name"] for part in right["parts"]]) == ("passed", 3, ["dubbel"])
    assert "half wordt pas nagekeken als je inlevert" in run("check", tmp_path / "student.py", "-e", pack).stdout
    assert check(tmp_path, "def dubbel(s): return s", pack)["status"] == "failed"


def test_show_and_start_work(pack, tmp_path):
    shown = " ".join(run("show", pack).stdout.split())
    assert "Schrijf" in shown
    assert "verborgen gevallen" in shown
    assert run("start", pack, cwd=tmp_path).returncode == 0
    assert "def dubbel(" in (tmp_path / "dubbel.py").read_text()


SOLUTION = "def f(n):\n    return n + 1\n"


def packed(folder, sandbox, part, reference=SOLUTION, top=""):
    text = f"format: 1\nreference: r.py\n{top}functions: {{f: {{{part}}}}}"
    return students.pack(catalogue.load(write(folder, {"exercise.yaml": text, "r.py": reference}), sandbox), reference)


@pytest.mark.parametrize(
    ("part", "more", "top"),
    [
        ("files: [r.py]", "", ""),
        ("points: 1", "", "starter: r.py\n"),
        ("check: 'r.py:ok'", "def ok(case): return case.actual == f(*case.args)", ""),
    ],
)
def test_refuses_to_hand_out_the_reference(tmp_path, sandbox, part, more, top):
    with pytest.raises(ExerciseError, match="holds the reference's solution"):
        packed(tmp_path, sandbox, f"cases: '>>> f(1)', {part}", SOLUTION + more, top)


def test_a_checker_may_share_its_file_with_the_reference(tmp_path, sandbox):
    reference = SOLUTION + "def ok(case): return case.actual > 0"
    (tmp_path / "p.zip").write_bytes(packed(tmp_path, sandbox, "cases: '>>> f(1)', check: 'r.py:ok'", reference))
    assert catalogue.load(tmp_path / "p.zip", sandbox).checkers == {
        "r.py": "def ok(case):\n    return case.actual > 0\n"
    }


def test_refuses_a_pack_that_would_check_nothing(tmp_path, sandbox):
    with pytest.raises(ExerciseError, match="every case is hidden"):
        packed(tmp_path, sandbox, "hidden: '>>> f(1)'")


def test_a_module_and_a_function_that_only_a_checks_data_names_go_along(tmp_path, sandbox):
    def case(number, *data):
        check = f'{{file: c.py, function: pass_on, modules: [orakel.py, kanarie.py], data: "{data}"}}'
        return f"{{call: f({number}), check: {check}}}"

    files = {
        "c.py": "def pass_on(case): return getattr(__import__(case.data[0]), case.data[1])(case)",
        "orakel.py": "def goed(case): return case.actual == 2\ndef kanarie_goed(case): return case.actual == 3",
        "kanarie.py": "def goed(case): return case.actual == 4",
    }
    hidden = f"{case(2, 'orakel', 'kanarie_goed')}, {case(3, 'kanarie', 'goed')}"
    path = tmp_path / "p.zip"
    folder = write(tmp_path / "f", files)
    path.write_bytes(packed(folder, sandbox, f"cases: [{case(1, 'orakel', 'goed')}], hidden: [{hidden}]"))
    assert "kanarie" not in str(catalogue.load(path, sandbox).checkers)
    assert check(tmp_path, SOLUTION, path)["status"] == "passed"
    assert check(tmp_path, "def f(n): return n", path)["status"] == "failed"
