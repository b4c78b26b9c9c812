import pytest

from grader.lms.download import read_download
from grader.model.errors import Refusal

CODE = "def volgende(reeks):\n    return reeks\n"


def names(download):
    return {student.id: [file.name for file in student.files] for student in download.students}


D, P = "ducci.py", "polka.py"
LAYOUTS = {
    "a file each": (["jan.py", "an.py"], {"an": ["an.py"], "jan": ["jan.py"]}),
    "wrappers": (["a/b/jan.py", "a/b/an.py"], {"an": ["an.py"], "jan": ["jan.py"]}),
    "a folder each": (["jan/ducci.py", "jan/hulp.py", "an/src/x.py"], {"an": ["x.py"], "jan": [D, "hulp.py"]}),
    "one did not rename": (["ducci.py", "jan.py"], {"ducci": [D], "jan": ["jan.py"]}),
    "numbered copies": (["ducci.py", "ducci (1).py"], {"ducci": [D], "ducci (1)": ["ducci (1).py"]}),
    "numbered folders": (["ducci_1/a.py", "ducci_2/b.py"], {"ducci_1": ["a.py"], "ducci_2": ["b.py"]}),
    "student1": (["student1/ducci.py", "student2/ducci.py"], {"student1": [D], "student2": [D]}),
    "mixed": (["jan.py", "an/ducci.py"], {"an": [D], "jan": ["jan.py"]}),
    "by exercise": (["ducci/jan.py", "ducci/an.py", "polka/jan.py"], {"an": ["an.py"], "jan": ["jan.py"] * 2}),
    "by exercise, in folders": (["ducci/jan/x.py", "oef2-polka/jan/y.py"], {"jan": ["x.py", "y.py"]}),
    "one unknown exercise": (["ducci/jan.py", "som/jan.py"], {"jan": ["jan.py"] * 2}),
    "exercises within students": (["jan/ducci/x.py", "an/ducci/x.py"], {"an": ["x.py"], "jan": ["x.py"]}),
    "class of one file": (["jan.py"], {"jan": ["jan.py"]}),
    "class of one in a wrapper": (["taak/jan.py"], {"jan": ["jan.py"]}),
    "class of one folder": (["alles/jan/src/ducci.py"], {"jan": [D]}),
    "class of one with a helper": (["jan/ducci.py", "jan/hulp.py", "jan/polka.py"], {"jan": [D, "hulp.py", P]}),
    "class of one, by exercise": (["jan/ducci/main.py", "jan/polka/main.py"], {"jan": ["main.py"] * 2}),
    "one student's own folder": ([D, P], {"klas": [D, P]}),
    "empty folder": (["jan/x.py", "an/"], {"an": [], "jan": ["x.py"]}),
    "only clutter": (["jan/x.py", "an/.DS_Store"], {"an": [], "jan": ["x.py"]}),
    "groups": (
        ["groep A/jan/ducci.py", "groep A/an/ducci.py", "groep B/jan/ducci.py", "groep B/els/ducci.py"],
        {"an": [D], "els": [D], "jan": [D], "jan-2": [D]},
    ),
    "group work": (
        ["groep 1/a.py", "groep 1/b.py", "groep 2/a.py"],
        {"groep 1": ["a.py", "b.py"], "groep 2": ["a.py"]},
    ),
    "one name twice": (["jan.py", "jan.ipynb"], {"jan": ["jan.py"], "jan.ipynb": ["jan.ipynb"]}),
    "renamed": (["a.py.txt", "b.PY", "c.py.py"], {"a": ["a.py"], "b": ["b.py"], "c": ["c.py"]}),
    "digits are not Canvas": (
        ["jan_2025_10_ducci.py", "an_2025_10_ducci.py"],
        {"an_2025_10_ducci": ["an_2025_10_ducci.py"], "jan_2025_10_ducci": ["jan_2025_10_ducci.py"]},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout(either, layout):
    files, expected = LAYOUTS[layout]
    download = either(files)
    assert (download.platform, names(download)) == ("plain", expected)


def test_many_numbered_files_are_as_many_students(read):
    ids = [f"{label}_1_{number:03}" for label in ("correct", "wrong") for number in range(1, 651)]
    assert names(read([f"{id}.py" for id in ids], exercises=["question_1"])) == {id: [f"{id}.py"] for id in ids}


def test_an_import_makes_a_helper(either):
    download = either({"jan/werk.py": "from rekenen import som", "jan/rekenen.py": ""})
    assert names(download) == {"jan": ["rekenen.py", "werk.py"]}


def test_an_import_does_not_make_a_classmate_a_helper(either):
    download = either({"jan.py": "import an, random", "an.py": "", "random.py": ""})
    assert names(download) == {"an": ["an.py"], "jan": ["jan.py"], "random": ["random.py"]}


def test_a_zip_for_each_student(either, zipped):
    inner = zipped({"taak/ducci.py": CODE, "taak/hulp.py": "", "__MACOSX/taak/._ducci.py": "", "taak/x.pdf": ""})
    download = either({"jan.zip": inner, "an.zip": zipped({"binnen.zip": zipped({D: "diep"})})})
    an, jan = download.students
    assert [(f.path, f.folders, f.read()) for f in an.files] == [
        ("an.zip/binnen.zip/ducci.py", ("binnen", "an", "klas"), b"diep")
    ]
    assert jan.files[0].read() == CODE.encode()
    assert [(s.path, s.reason.key, s.refused) for s in jan.skipped] == [("jan.zip/taak/x.pdf", "lms.not-python", False)]
    assert download.clutter == {"__MACOSX": 1}


def test_clutter_is_summed_up(either):
    junk = ["jan/.git/config", "jan/.git/HEAD", "jan/omgeving/pyvenv.cfg", "jan/omgeving/lib/x.py", "an/._x.py"]
    download = either(["jan/x.py", "an/x.py", "an/__pycache__/x.pyc", "opgave.pdf", *junk])
    assert names(download) == {"an": ["x.py"], "jan": ["x.py"]}
    assert download.clutter == {"._*": 1, ".git": 1, "__pycache__": 1, "venv": 1}
    assert [item.path for item in download.skipped] == ["opgave.pdf"]


def test_code_in_a_text_file_is_no_rival(either):
    files = {"an/code.txt": CODE.encode("utf-16"), "jan/ducci.py": "", "jan/klad.txt": CODE, "jan/polka.txt": CODE}
    assert names(either(files)) == {"an": ["code.py"], "jan": [D, P]}


def test_the_output_folder_is_passed_over(read, tmp_path):
    download = read(["jan.py", "uit/klas/students/jan.html"], "folder", exclude=[tmp_path / "klas/uit/klas"])
    assert (names(download), download.skipped) == ({"jan": ["jan.py"]}, ())


def test_a_single_file(tmp_path):
    (tmp_path / "jan.py").write_bytes(b"\xff\xfex\0")
    with read_download(tmp_path / "jan.py") as download:
        assert [(s.id, s.files[0].path, s.files[0].read()) for s in download.students] == [
            ("jan", "jan.py", b"\xff\xfex\0")
        ]


@pytest.mark.parametrize(
    ("name", "content", "key"),
    [("a.zip", None, "source-missing"), ("a.zip", b"PK\3\4", "source-damaged"), ("a.pdf", b"%PDF", "source-unknown")],
)
def test_a_source_that_cannot_be_used(tmp_path, name, content, key):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(Refusal, match=key):
        read_download(tmp_path / name)


def test_a_source_without_students(either):
    with pytest.raises(Refusal, match=r"no-students.*opgave\.pdf"):
        either(["opgave.pdf"])


def test_a_heap_of_other_files_is_summed_up(read):
    _, jan = read(["an.py", "jan/ducci.py", *(f"jan/{number}.png" for number in range(250))]).students
    assert (len(jan.files), len(jan.skipped)) == (1, 201)
    assert [item.reason.fields for item in jan.skipped if item.reason.fields] == [{"count": 49}]


def test_a_students_zip_is_not_a_download(either, zipped):
    download = either({"r01.zip": zipped({"An Maes/ducci.py": ""})})
    assert (download.platform, names(download)) == ("plain", {"r01": [D]})


OTHER = "def delen(reeks):\n    return reeks\n"
BY_CONTENT = {
    "a draft": ({"jan/ducci.py": CODE, "jan/ducci_oud.py": CODE}, ["jan"]),
    "notes": ({"jan/ducci.py": CODE, "jan/notities.py": "print(1)"}, ["jan"]),
    "numbered tasks": ({"jan/taak1.py": CODE, "jan/taak2.py": OTHER}, ["jan"]),
    "his own name": ({"jan/jan_ducci.py": CODE, "jan/jan_polka.py": OTHER}, ["jan"]),
    "any names": ({"Jan Maes/rij.py": CODE, "Jan Maes/kaarten.py": OTHER}, ["Jan Maes"]),
    "a wrapper": ({"Informatica Gent/jan.py": CODE, "Informatica Gent/an.py": CODE}, ["an", "jan"]),
    "one did not rename": ({"info/jan.py": CODE, "info/ducci.py": CODE}, ["ducci", "jan"]),
    "one is empty": ({"info/jan.py": CODE, "info/an.py": ""}, ["an", "jan"]),
    "copies": ({f"info/ducci ({n}).py": CODE for n in (1, 2, 3)}, ["ducci (1)", "ducci (2)", "ducci (3)"]),
    "a copier in a class of two": ({"an.py": "from bo import *", "bo.py": CODE}, ["an", "bo"]),
    "classes": (
        {f"{path}/ducci.py": "" for path in ("1A/jan", "1A/an", "1B/jan", "1B/bo")},
        ["an", "bo", "jan", "jan-2"],
    ),
    "classes of files": (
        {f"klas {p}.py": CODE for p in ("A/jan", "A/an", "B/els", "B/bo")},
        ["an", "bo", "els", "jan"],
    ),
    "a class of which one is empty": (
        {"1A/jan.py": CODE, "1A/an.py": "", "1B/els.py": CODE, "1B/bo.py": CODE},
        ["an", "bo", "els", "jan"],
    ),
    "latecomers": ({f"{p}.py": CODE for p in ("jan", "an", "te laat/els", "te laat/bo")}, ["an", "bo", "els", "jan"]),
    "a group that shared the work": (
        {"groep 1/jan.py": CODE, "groep 1/an.py": OTHER, "groep 2/x.py": CODE},
        ["groep 1", "groep 2"],
    ),
}


@pytest.mark.parametrize("layout", BY_CONTENT)
def test_where_names_leave_doubt_the_functions_tell(either, layout):
    files, students = BY_CONTENT[layout]
    assert list(names(either(files))) == students
