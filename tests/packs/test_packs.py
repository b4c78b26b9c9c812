import ast
import io
import json
import re
import sys
import xml.etree.ElementTree as ElementTree
import zipfile

import msgspec
import pytest
from harness import ROOT, check, run, write

from grader.packs import builds
from grader.packs.runtime import LIBRARIES

PLATFORMS = ["gradescope", "vpl", "coderunner", "dodona"]


def contents(content, prefix=""):
    """Every file, also those in zips within the zip."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = {prefix + name: archive.read(name) for name in archive.namelist()}
    inner = [contents(data, f"{name}/") for name, data in files.items() if data.startswith(b"PK\x03\x04")]
    return files | {name: data for each in inner for name, data in each.items()}


@pytest.mark.parametrize("target", PLATFORMS)
def test_a_pack_has_its_steps_and_licences_but_no_reference(packed, target):
    files = contents(packed(target).read_bytes())
    assert b"\n1. " in files["README.txt"]
    [licences] = [text for name, text in files.items() if name.endswith("LICENSES.txt")]
    assert licences.count(b"\n== ") + 1 >= len(LIBRARIES) and licences.count(b"Redistribution and use") == 3
    assert not [name for name in files if "reference" in name or "exercise.yaml" in name or "__pycache__" in name]
    assert not any(
        b"REFERENCE-CANARY" in text or b"x + x" in text for name, text in files.items() if "typing_ext" not in name
    )


def test_a_pack_has_all_that_its_grader_imports(packed):
    """Also within a function, where only a rare submission would find it missing."""
    files = contents(contents(packed("vpl").read_bytes())["grader.bin"])
    present = {name.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for name in files}
    imported = set()
    for name in (name for name in files if re.fullmatch(r"grader/.*\.py", name)):
        for node in ast.walk(ast.parse(files[name])):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                inner = [f"{node.module}.{alias.name}" for alias in node.names]
                imported |= {node.module, *(each for each in inner if (ROOT / f"{each.replace('.', '/')}.py").exists())}
    missing = {name for name in imported - present if name.split(".")[0] not in sys.stdlib_module_names}
    # These are for the API, pages, a terminal, dates in a download, building an exercise, and other systems than Linux.
    assert missing <= {
        *("grader.api", "grader.report.html", "click", "rich.console", "dateutil"),
        *("hypothesis", "hypothesis.internal.conjecture", "psutil"),
    }


def test_the_same_exercise_gives_the_same_bytes_under_a_default_name(packed, exercise, offline, tmp_path):
    done = run("pack", exercise, "--for", "gradescope", "--offline", cwd=tmp_path, env=offline)
    assert (tmp_path / "twee-gradescope.zip").read_bytes() == packed("gradescope").read_bytes()
    assert "Linux with Python 3." in done.stdout and "`setup.sh` installs it" in done.stdout


def test_a_student_pack_can_be_checked_against_and_is_never_overwritten_by_its_own_pack(exercise, tmp_path):
    assert run("pack", exercise, "--for", "students", "-o", f"{tmp_path}/uit/").returncode == 0
    pack = tmp_path / "uit/twee.zip"
    assert check(tmp_path, "def dubbel(x):\n    return 4\n", pack)["score"] == 3
    done = run("pack", pack, "--for", "students", cwd=pack.parent)
    assert done.returncode == 2 and "would overwrite" in done.stderr


def test_a_file_that_is_no_zip_is_not_overwritten(exercise, tmp_path):
    mine = write(tmp_path, {"twee.py": "mine"}) / "twee.py"
    assert run("pack", exercise, "--for", "students", "-o", mine).returncode == 2
    assert mine.read_text() == "mine"


def test_the_coderunner_question_is_complete_and_fits_an_upload(packed):
    text = contents(packed("coderunner").read_bytes())["question.xml"]
    question = ElementTree.fromstring(text).find("question")
    assert question.findtext("name/text") == "Twee <keer> & meer"
    assert "dubbel" in question.findtext("questiontext/text") and "def helft(" in question.findtext("answerpreload")
    settings = [question.findtext(name) for name in ("grader", "iscombinatortemplate", "allornothing", "defaultgrade")]
    assert settings == ["TemplateGrader", "1", "0", "4.0"]
    # With the two builds that an offline pack lacks, it must stay under PHP's default of 2 MiB.
    assert len(text) + 2 * 300_000 < 2 << 20


def test_the_dodona_exercise_asks_for_enough_memory(packed):
    config = json.loads(contents(packed("dodona").read_bytes())["exercises/twee/config.json"])
    assert config["evaluation"] == {"handler": "grader", "time_limit": 60, "memory_limit": 512_000_000}


def test_builds_are_downloaded_once_and_a_missing_one_is_named(tmp_path, monkeypatch):
    """pip gets a folder with one invented wheel in place of an index."""
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    wanted, absent = builds.lacking(builds.collect(fetch=False))[:2]
    tag, stem = "cp" + wanted.replace(".", ""), f"msgspec-{msgspec.__version__}"
    name = f"_core.cpython-{tag[2:]}-x86_64-linux-gnu.so"
    with zipfile.ZipFile(tmp_path / f"{stem}-{tag}-{tag}-manylinux2014_x86_64.whl", "w") as wheel:
        wheel.writestr(f"msgspec/{name}", "compiled")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr(f"{stem}.dist-info/METADATA", f"Name: msgspec\nVersion: {msgspec.__version__}\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    fetched = builds.collect(fetch=True)
    assert fetched[name] == b"compiled" and absent in builds.lacking(fetched)
    assert f"{wanted} (x86_64)" in builds.described(fetched)
    assert builds.collect(fetch=False) == fetched


@pytest.mark.skipif(sys.platform == "win32", reason="no modes")
@pytest.mark.parametrize("target", PLATFORMS)
def test_hidden_cases_are_for_the_owner_only_also_once_unpacked(packed, target):
    assert packed(target).stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(packed(target)) as archive:
        suites = [entry for entry in archive.infolist() if re.search(r"suite|cases|\.xml", entry.filename)]
    assert {entry.external_attr >> 16 & 0o777 for entry in suites} == {0o600}
