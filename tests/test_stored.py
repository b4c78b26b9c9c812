"""What users stored with a release opens, whole, in every later one. Each released format has a folder in stored/."""

import io
import json
import zipfile

import msgspec
import pytest
from harness import ROOT, check

from grader.exercise import pack
from grader.report.formats import FORMATS
from grader.report.json import read
from grader.report.render import render

RELEASED = pytest.mark.parametrize("folder", sorted(ROOT.glob("tests/stored/format-*")), ids=lambda path: path.name)


def within(stored, current):
    """Later releases may add keys."""
    if isinstance(stored, dict):
        return all(key == "message" or (key in current and within(item, current[key])) for key, item in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(current) and all(map(within, stored, current))
    return stored == current


@RELEASED
@pytest.mark.parametrize("exercise", ["alles", "pack"])
def test_an_exercise_and_a_pack_grade_as_they_did(tmp_path, folder, exercise):
    right = (folder / "alles/reference.py").read_text(encoding="utf-8")
    assert check(tmp_path, right, folder / exercise)["status"] == "passed"
    wrong = right.replace("2 * getal", "3 * getal").replace("te klein", "nee").replace("klaar", "done")
    parts = check(tmp_path, wrong, folder / exercise)["parts"]
    assert [part["name"] for part in parts if part["status"] == "failed"] == ["dubbel", "deler"]


@RELEASED
def test_nothing_of_a_pack_is_lost(folder):
    stored = json.loads((folder / "pack/suite.json").read_bytes())["suite"]
    assert within(stored, json.loads(msgspec.json.encode(pack.read(folder / "pack"))))


def test_the_first_release_refuses_a_new_pack_rather_than_misjudge_it():
    """It reads every pack of format 1."""
    suite = pack.read(ROOT / "tests/stored/format-1/pack")
    with zipfile.ZipFile(io.BytesIO(pack.dump(suite))) as new:
        assert json.loads(new.read(pack.ENTRY))["format"] > 1


@RELEASED
def test_a_result_opens_whole_and_renders(folder, monkeypatch):
    monkeypatch.setenv("GRADER_DEBUG", "1")
    text = (folder / "result.json").read_bytes()
    assert within(json.loads(text), json.loads(msgspec.json.encode(read(text))))
    assert all("dubbel" in render(read(text), form) for form in FORMATS)


@pytest.mark.parametrize("exercise", ["waarden", "waarden.zip", "../pack-2/waarden.zip"])
def test_results_of_every_kind_are_still_judged(tmp_path, exercise):
    folder = ROOT / "tests/stored/format-1"
    right = (folder / "waarden/reference.py").read_text(encoding="utf-8")
    assert check(tmp_path, right.replace("math.sin(math.pi)", "0.0"), folder / exercise)["status"] == "passed"
    slips = {"knoop.rest": "None", "1.21": "1.2", "e-34": "e-35", "1.0,": "2.0,", "range(": "range(1, "}
    for old, new in (slips | {"Paar(1, 2)": "2, 1", "goed": "fout", "self.y, self.x)": "0, 0)"}).items():
        right = right.replace(old, new)
    assert {part["status"] for part in check(tmp_path, right, folder / exercise, "--no-hints")["parts"]} == {"failed"}
