"""Which file is whose solution, from real folders."""

import io
import json
import zipfile

import pytest
from harness import write
from hypothesis import given
from hypothesis import strategies as st

from grader.batch.plan import Planner, Solution
from grader.exercise.catalogue import Summary
from grader.lms.download import read_download
from grader.lms.types import Download, File, Student
from grader.model.errors import Refusal
from grader.report.wording import phrase

KNOWN = {
    "ducci": Summary("ducci", {}, {"volgende": ("next",), "periode": ()}, ("volgende", "periode")),
    "polka": Summary("polka", {}, {"delen": ("deal",), "polka": ()}, ("delen", "polka")),
    "groet": Summary("groet", {}, {}, ("groet",)),
    "spel": Summary("spel", {}, {"Kaart": (), "fooi": ()}, ("Kaart", "fooi"), {"Kaart": "kaart"}),
    "bank": Summary("bank", {}, {"Rekening": ()}, ("Rekening", "bank"), {"Rekening": "rekening"}),
    "auto": Summary("auto", {}, {"Wiel": (), "Motor": ()}, ("Wiel", "Motor"), {"Wiel": "wiel", "Motor": "motor"}),
}
DUCCI = "def volgende(x): pass\ndef periode(x): pass\n"
POLKA = "def delen(x): pass\ndef polka(x): pass\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": [DUCCI]}]})
OTHER = {"Els Wouters/ducci.py": DUCCI, "Els Wouters/polka.py": POLKA}


@pytest.fixture
def plan(tmp_path, monkeypatch):
    """Jan's work as {exercise: [solution, *helpers] or a reason}, and his notes as {file: reason}."""
    monkeypatch.setenv("GRADER_DEBUG", "1")

    def short(item):
        for language in ("nl", "en"):
            assert phrase(item.reason.key, language, **item.reason.fields)
        return item.reason.key

    def plan(files, exercise=None, *, folder="Jan Maes/", others=OTHER):
        source = write(tmp_path / "klas", {**others, **{folder + name: content for name, content in files.items()}})
        with read_download(source, exercises=KNOWN) as download:
            _, plans = Planner(exercise and {exercise: KNOWN[exercise]}, lambda: KNOWN).plan(download)
        (jan,) = [plan for plan in plans if plan.student.name == "Jan Maes"]
        work = {
            name: [file.path.removeprefix(folder) for file in (work.file, *work.helpers)]
            if isinstance(work, Solution)
            else short(work)
            for name, work in jan.work.items()
        }
        return work, {
            note.path.removeprefix(folder): short(note) for note in jan.notes if note.reason.key != "batch.by-content"
        }

    return plan


@pytest.mark.parametrize("exercise", [None, "ducci"])
@pytest.mark.parametrize(
    ("files", "chosen"),
    [
        ({"ducci.py": DUCCI, "ducci (1).py": DUCCI + "#"}, "ducci.py"),
        ({"ducci_v2.py": DUCCI, "klad.py": DUCCI + "#"}, "ducci_v2.py"),
        ({"a.py": "def next(x): pass", "b.py": DUCCI}, "b.py"),
        ({"ducci.py": "# schrijf hier je code", "oplossing.py": DUCCI}, "oplossing.py"),
        ({"test_ducci.py": "import taak", "taak.py": DUCCI}, "taak.py"),
        ({"ducci.ipynb": NOTEBOOK, "ducci.py": DUCCI + "#"}, "ducci.py"),
        ({"a.py": DUCCI, "kopie van a.py": DUCCI}, "a.py"),
    ],
)
def test_the_file_that_fits_best_counts_and_the_other_is_listed(plan, files, chosen, exercise):
    work, notes = plan(files, exercise)
    assert work == {"ducci": [chosen]}
    assert notes == {name: "batch.set-aside" for name in files if name != chosen}


@pytest.mark.parametrize(
    "files",
    [{"Ducci.py.txt": DUCCI}, {"Untitled3.ipynb": NOTEBOOK}, {"x.py": DUCCI.encode("utf-16")}, {"polka.py": DUCCI}],
)
def test_a_renamed_file_finds_its_exercise(plan, files):
    assert plan(files) == ({"ducci": list(files)}, {})


@pytest.mark.parametrize("exercise", [None, "ducci"])
def test_helpers_go_with_the_solution_that_imports_them(plan, exercise):
    files = {"ducci.py": "from hulp import *", "hulp.py": "import diep\n" + DUCCI, "diep.py": "def deal(): pass"}
    work, notes = plan(files, exercise)
    assert work == {"ducci": ["ducci.py", "hulp.py", "diep.py"]}
    assert notes == {"hulp.py": "batch.helper", "diep.py": "batch.helper"}


def test_a_classmates_file_is_never_a_helper(plan):
    others = {"els.py": DUCCI, "Piet Nys.py": DUCCI}
    work, _ = plan({"Jan Maes.py": "from els import *"}, "ducci", folder="", others=others)
    assert work == {"ducci": ["Jan Maes.py"]}


def test_of_a_program_and_its_module_the_program_counts(plan):
    work, _ = plan({"main.py": "import hulp", "hulp.py": "print(1)"}, "groet")
    assert work == {"groet": ["main.py", "hulp.py"]}


@pytest.mark.parametrize(
    ("files", "exercise", "work"),
    [
        ({"a.py": DUCCI, "b.py": DUCCI + "#"}, "ducci", {"ducci": "batch.tie"}),
        ({"a.py": "x = 1", "b.py": "y = 1"}, "ducci", {"ducci": "batch.unfit"}),
        ({"polka.py": POLKA}, "ducci", {"ducci": "batch.unfit"}),
        ({"verslag.pdf": b"%PDF-"}, "ducci", {"ducci": "lms.no-python"}),
        ({"taak.rar": b"Rar!", "hulp.py": "x = 1"}, "ducci", {"ducci": "lms.other-archive"}),
        ({"ducci_polka.py": "x = 1"}, None, {"ducci": "batch.ambiguous", "polka": "batch.ambiguous"}),
        ({"ducci.py": DUCCI, "raar.py": "x = 1"}, None, {"ducci": ["ducci.py"], "polka": "batch.unknown"}),
    ],
)
def test_doubt_gives_no_grade(plan, files, exercise, work):
    assert plan(files, exercise)[0] == work


def test_a_students_only_file_is_graded_however_poor(plan):
    assert plan({"taak.py": ""}, "ducci") == ({"ducci": ["taak.py"]}, {})


def test_a_refused_helper_leaves_the_solution_not_graded(plan, tmp_path):
    write(tmp_path, {"klas/Jan Maes/ducci.py": "import hulp\n" + DUCCI, "elders.py": ""})
    (tmp_path / "klas/Jan Maes/hulp.py").symlink_to(tmp_path / "elders.py")
    assert plan({}, "ducci")[0] == {"ducci": "lms.symlink"}


def test_a_zip_that_leaves_its_folder_is_refused_for_that_student_alone(plan):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("../ducci.py", DUCCI)
    work, _ = plan({"taak.zip": packed.getvalue()})
    assert list(work) == ["ducci", "polka"]
    assert all(reason.startswith("lms.") for reason in work.values())


def test_the_latest_attempt_counts_and_an_earlier_one_only_fills_a_gap(plan):
    early, late = "1-9 - Jan Maes - Oct 9, 2025 926 PM/", "1-9 - Jan Maes - Oct 10, 2025 1022 AM/"
    files = {early + "ducci.py": DUCCI, early + "polka.py": POLKA, late + "ducci.py": ""}
    work, notes = plan(files, folder="", others={})
    assert work == {"ducci": [late + "ducci.py"], "polka": [early + "polka.py"]}
    assert notes == {early + "ducci.py": "lms.earlier-attempt", early + "polka.py": "batch.from-earlier"}


def test_in_an_export_of_many_exercises_another_one_is_no_zero_for_this_one(plan):
    others = {"ducci/Els Wouters.py": DUCCI, "priem/Els Wouters.py": "x = 1", "ducci/An Nys.py": DUCCI}
    others["priem/An Nys.py"] = "x = 3"
    work, notes = plan({"priem/Jan Maes.py": "x = 2"}, "ducci", folder="", others=others)
    assert (work, notes) == ({}, {"priem/Jan Maes.py": "batch.not-used"})


NAMES = st.sampled_from(["ducci.py", "polka.py", "a.py", "hulp.py", "ducci.ipynb", "Ducci (1).py", "groet.py"])
CONTENTS = st.sampled_from(["", DUCCI, POLKA, DUCCI + POLKA, "import hulp, a\n" + DUCCI, "import polka", NOTEBOOK])


@given(
    st.dictionaries(NAMES, CONTENTS.map(str.encode) | st.binary(max_size=30), min_size=1),
    st.sampled_from([None, *KNOWN]),
)
def test_no_file_disappears(contents, exercise):
    files = tuple(File(f"jan/{name}", name, (), None, lambda c=content: c) for name, content in contents.items())
    try:
        _, (jan,) = Planner(exercise and {exercise: KNOWN[exercise]}, lambda: KNOWN).plan(
            Download("plain", (Student("jan", "jan", files),))
        )
    except Refusal as refusal:
        assert refusal.key in ("batch.which-exercise", "batch.nothing-to-grade")
        return
    told = {note.path for note in jan.notes}
    for work in jan.work.values():
        told |= {work.file.path} if isinstance(work, Solution) else {work.path, *work.reason.fields.get("files", ())}
    assert told == {file.path for file in files}


@pytest.mark.parametrize(
    ("exercise", "files"),
    [
        ("spel", {"hoofd.py": "def fooi(): pass", "kaart.py": "class Kaart: pass"}),
        ("bank", {"menu.py": "from rekening import *", "rekening.py": "class Rekening: pass"}),
        ("auto", {"motor.py": "class Motor: pass", "wiel.py": "class Wiel: pass"}),
    ],
)
def test_a_file_that_a_part_names_goes_with_the_main_file(plan, exercise, files):
    assert plan(files, exercise)[0] == {exercise: list(files)}
