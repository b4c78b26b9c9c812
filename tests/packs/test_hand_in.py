import io
import json
import tempfile
import zipfile
from pathlib import Path

import pytest
from harness import write
from hypothesis import given
from hypothesis import strategies as st

from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.packs.onsite.hand_in import find
from grader.report.wording import message

PARTS = (Part("dubbel", "function", ()), Part("helft", "function", ()))
SUITE = Suite("twee", {}, PARTS, {"dubbel": ("double",), "helft": ()})
PROGRAM = Suite("groet", {}, (Part("program", "program", ()),))
ONE, BOTH = "def dubbel(x): pass\n", "def double(x): pass\ndef helft(x): pass\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": [BOTH]}]})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("files", "chosen", "modules", "others"),
    [
        ({"Zoë's taak (1).PY": ONE}, "Zoë's taak (1).PY", [], []),
        ({"a/b/taak.py.txt": ONE, "verslag.pdf": "%PDF-", ".DS_Store": ""}, "a/b/taak.py.txt", [], []),
        ({"Untitled.ipynb": NOTEBOOK, "klad.py": "print(1)"}, "Untitled.ipynb", ["klad"], []),
        ({"t.zip": zipped({"t/x.py": BOTH, "t/hulp.py": "", "__MACOSX/t/._x.py": "\0"})}, "t.zip/t/x.py", ["hulp"], []),
        ({"a.py": ONE, "z.py": "from a import *\ndef helft(x): pass"}, "z.py", ["a"], []),
        ({"main.py": "import x\nprint(x.helft(2))", "x.py": BOTH}, "x.py", ["main"], []),
        ({"test_twee.py": "from x import *", "x.py": BOTH}, "x.py", ["test_twee"], []),
        ({"a.py": ONE, "b.py": BOTH}, "b.py", ["a"], ["a.py"]),
        ({"oud.py": BOTH, "Twee.py": ONE}, "Twee.py", ["oud"], ["oud.py"]),
        ({"twee.py": "", "x.py": ONE}, "x.py", ["twee"], []),
        ({"backup/twee.py": BOTH + "#", "twee.py": BOTH}, "twee.py", [], ["backup/twee.py"]),
        ({"twee (1).py": BOTH, "twee.py": BOTH}, "twee.py", [], []),
        ({"oplossing.docx": b"PK\x03\x04word/"}, "oplossing.docx", [], []),
    ],
)
def test_the_solution_is_chosen_by_content_and_name(tmp_path, files, chosen, modules, others):
    submission, remarks = find(SUITE, write(tmp_path, files), "nl")
    assert (submission.name, sorted(submission.modules)) == (chosen, modules)
    assert [path for remark in remarks for path in remark.fields["others"]] == others


@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"a.py": "def f(): pass", "b.py": "import a"}, "b.py"),
        ({"a.py": "print(1)", "mijn_groet.py": "print(2)"}, "mijn_groet.py"),
        ({"zonder-naam": "print(1)"}, "zonder-naam"),
    ],
)
def test_a_program_is_chosen_too(tmp_path, files, chosen):
    assert find(PROGRAM, write(tmp_path, files), "nl")[0].name == chosen


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "geen Python-bestand"),
        ({"a.pdf": "%PDF-", "b.png": ""}, "geen Python-bestand"),
        ({"leeg.zip": zipped({})}, "geen Python-bestand"),
        ({"taak.zip": b"PK\x03\x04 half"}, "De zip is beschadigd"),
        ({"taak.rar": b"Rar!"}, "Dit soort archief wordt niet geopend. Dien je"),
    ],
)
def test_without_a_solution_the_student_learns_why(tmp_path, files, words):
    assert words in message(find(SUITE, write(tmp_path, files), "nl"), None, "nl").plain()


def test_a_link_is_not_followed(tmp_path):
    write(tmp_path, {"secret.py": BOTH, "work/.DS_Store": ""})
    (tmp_path / "work/twee.py").symlink_to(tmp_path / "secret.py")
    assert find(SUITE, tmp_path / "work", "nl").cause == "unopened"


def test_the_platforms_own_files_are_left_out(tmp_path):
    write(tmp_path, {"twee.py": BOTH, "map/mijn.py": ONE})
    assert find(SUITE, tmp_path, "nl", only=["map/mijn.py"])[0].name == "map/mijn.py"


NAMES = st.builds(
    "{}{}".format, st.text("twe_ (1)é", min_size=1, max_size=6), st.sampled_from([".py", ".zip", ".ipynb"])
)
CONTENTS = st.binary(max_size=40) | st.sampled_from(
    [ONE, BOTH, NOTEBOOK, zipped({"a.py": ONE}), zipped({"a": ONE})[:-9]]
)


@given(st.dictionaries(NAMES, CONTENTS, max_size=4))
def test_any_folder_gives_a_submission_or_a_reason(files):
    with tempfile.TemporaryDirectory() as folder:
        found = find(SUITE, write(Path(folder), files), "en")
    if isinstance(found, Finding):
        assert all(name.endswith(".zip") for name in files)
    else:
        assert found[0].name.partition("/")[0] in files


@pytest.mark.parametrize(("rest", "main"), [(PARTS[1], "def helft(x): pass"), (PROGRAM.parts[0], "import deel")])
def test_a_file_that_a_part_names_is_not_the_main_file(tmp_path, rest, main):
    suite = Suite("deel", {}, (Part("dubbel", "function", (), file="deel.py"), rest), SUITE.names)
    submission, _ = find(suite, write(tmp_path, {"deel.py": ONE, "z.py": main}), "nl")
    assert (submission.name, list(submission.modules)) == ("z.py", ["deel"])
