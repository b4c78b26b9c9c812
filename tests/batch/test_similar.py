import csv
import json
import os
import random
import re
import shutil
import stat
from pathlib import Path

import pytest
from bench.disguises import SEEN
from browser import PHONE, browser, open_page, scrolls_sideways  # noqa: F401
from harness import ROOT, run, write
from invented_programs import honest_class, program

from grader.batch.similar.request import SimilarRequest
from grader.batch.similar.run import run as run_similar

# ruff: noqa: F811

COPY = "# Gemaakt door ZoëDeSmet, r0812345\n" + program(3) + "verschl = input('</script><img src=x> & meer')\n"


def similar(source, *options, cwd=None, env=None):
    out = source.parent / "out"
    done = run("similar", source, "-o", out, *options, cwd=cwd, env={"GRADER_DEBUG": "1", **(env or {})})
    assert done.returncode == 0, done.stderr
    rows = list(csv.DictReader((out / "pairs.csv").read_text("utf-8").splitlines()))
    return done, rows, out / "index.html"


def standing_out(rows):
    return [(row["left"], row["right"]) for row in rows if row["stands_out"] == "yes"]


def folder(path, programs):
    return write(path, {f"{name}/taak.py": text for name, text in programs.items()})


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    disguised = (
        SEEN["reordered"](program(3), random.Random(0), "") + COPY.splitlines()[0] + "\n" + COPY.splitlines()[-1]
    )
    programs = honest_class(12) | {"Zoë De Smet": COPY, "=An <b>Maes": disguised, "Leeg": ""}
    del programs["s03"]
    source = folder(tmp_path_factory.mktemp("similar") / "klas", programs)
    return source, *similar(source)


def test_the_table(copied):
    _, done, rows, page = copied
    assert (page.parent / "pairs.csv").read_bytes().startswith(b"left,right,score,")
    assert standing_out(rows) == [("'=An <b>Maes", "Zoë De Smet")]
    scores = [float(row["score"]) for row in rows]
    assert len(scores) >= 14
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < 0.5 < scores[0] <= 1
    assert "1 paar valt op." in done.stdout
    assert "Smet" not in done.stdout


def test_it_is_private_on_disk(copied):
    out = copied[3].parent
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (out, *out.iterdir())}
    assert modes == {"out": 0o700, ".grader": 0o700, "index.html": 0o600, "pairs.csv": 0o600}


def test_each_run_gives_the_same_files(copied):
    source, _, rows, page = copied
    before = page.read_text("utf-8")
    assert similar(source, env={"PYTHONHASHSEED": "7"})[1] == rows
    assert page.read_text("utf-8") == before


def test_the_page_links_the_matches_and_gives_reasons(copied, open_page):
    page = open_page(copied[3], viewport={"width": 1200, "height": 400})
    assert "Alleen deze twee gebruiken de naam verschl." in page.inner_text(".why")
    assert "=An <b>Maes" in page.inner_text("summary")
    assert f"score 0,{copied[2][0]['score'][2:4]}" in page.inner_text("summary")
    assert "Dit bestand is leeg." in page.inner_text(".omissions")
    assert page.locator("img").count() == 0
    assert "dit paar" in page.text_content(".why svg")
    page.locator(".program b a").last.click()
    left, right = (page.locator(".code").nth(side).locator(".chosen") for side in (0, 1))
    assert left.first.get_attribute("data-stretch") == right.first.get_attribute("data-stretch")
    page.locator("li:has-text('de naam verschl') a").click()
    assert ["verschl" in side.inner_text() for side in (left, right)] == [True, True]


def test_names_can_be_hidden_without_script_also_in_the_code(copied, open_page):
    page = open_page(copied[3], viewport=PHONE, java_script_enabled=False)
    page.check("#hide")
    assert not re.search("Zoë|Smet|Maes|Leeg", page.inner_text("body"))
    assert "Student 1 en Student 2" in page.inner_text("summary")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_on_a_phone_is_accessible(copied, open_page, scheme):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright")
    page = open_page(copied[3], viewport=PHONE, color_scheme=scheme, bypass_csp=True)
    assert not scrolls_sideways(page)
    result = axe.Axe().run(page)
    assert not result.violations_count, result.generate_report()


def test_a_printed_pair_has_all_its_code_and_the_caution(copied, open_page):
    page = open_page(copied[3], viewport={"width": 800, "height": 300})
    page.evaluate("() => { window.print = () => {}; }")
    page.click("button.print")
    page.emulate_media(media="print")
    assert "geen bewijs van fraude" in page.inner_text(".sure")
    assert not page.is_visible(".omissions")
    assert page.evaluate("[...document.querySelectorAll('.code')].every(e => e.scrollHeight <= e.clientHeight + 1)")


def test_an_anonymous_page_holds_no_name(copied, tmp_path):
    _, rows, page = similar(shutil.copytree(copied[0], tmp_path / "klas"), "--anonymous", "--lang", "en")
    assert not re.search("Zoë|Smet|Maes|Leeg", page.read_text("utf-8"))
    assert "Only these two use the name" in page.read_text("utf-8")
    assert (rows[0]["right_name"], rows[0]["right_alias"]) == ("Zoë De Smet", "2")


def test_an_honest_class_names_nobody(tmp_path):
    source = folder(tmp_path / "klas", honest_class(10))
    done = run("similar", "klas", cwd=tmp_path)
    page = (tmp_path / "reports/klas-similar/index.html").read_text("utf-8")
    assert "Er valt niets op." in done.stdout
    assert "Er valt niets op." in page
    assert not any(student.name in page.partition("<body>")[2] for student in source.iterdir())


def test_a_short_exercise_gets_scores_and_no_ranking(tmp_path):
    programs = {f"s{n}": f"def f(x):\n    return x * {n // 2}\n" for n in range(12)}
    _, rows, page = similar(folder(tmp_path / "klas", programs))
    assert "te kort" in page.read_text("utf-8")
    assert "<details" not in page.read_text("utf-8")
    assert (len(rows), standing_out(rows)) == (66, [])


def test_a_moodle_zip_with_a_notebook_several_files_and_a_syntax_error(tmp_path):
    cells = [{"cell_type": "code", "source": f"def{part}"} for part in program(1).split("def")[1:]]
    halves = program(2).partition("def deel2")
    files = {f"Naam {n}_{100 + n}_assignsubmission_file/taak.py": program(n) for n in range(10)} | {
        "Boek_201_assignsubmission_file/taak.ipynb": json.dumps({"cells": cells}),
        "Twee_202_assignsubmission_file/een.py": halves[0].encode("utf-16"),
        "Twee_202_assignsubmission_file/twee.py": "".join(halves[1:]).replace("\n", "\r\n").encode(),
        "Stuk_203_assignsubmission_file/taak.py": program(3).replace(":", "", 2) + "print 'x' (",
    }
    shutil.make_archive(tmp_path / "week1", "zip", write(tmp_path / "files", files))
    assert sorted(standing_out(similar(tmp_path / "week1.zip")[1])) == [("101", "201"), ("102", "202"), ("103", "203")]


def test_starter_groups_and_earlier_years(tmp_path):
    starter = program("starter", 6)
    now = honest_class(10) | {"An Maes": program("a"), "Bo Claes": program("a"), "Cas Dubois": program("c")}
    source = folder(tmp_path / "klas", now | {"s01": starter, "s02": starter})
    old = folder(tmp_path / "2025", {"Dubois Cas": program("c"), "Oud": program(5), "Ouder": program("o")})
    groups = "\ufeffNaam;Groep\r\nMaes An;A\r\nbo claes;a\r\nNiemand;B\r\n".encode()
    write(tmp_path, {"start.py": starter, "groepen.csv": groups})
    options = "--starter", "start.py", "--earlier", old, "--groups", "groepen.csv"
    _, rows, page = similar(source, *options, cwd=tmp_path)
    assert standing_out(rows) == [("s05", "2025/Oud")]
    assert "Niemand" in page.read_text("utf-8")
    assert sorted(standing_out(similar(source)[1])) == [("An Maes", "Bo Claes"), ("s01", "s02")]


def test_an_assignment_has_the_reference_as_a_source_and_needs_no_sandbox(tmp_path):
    write(tmp_path, {"course.yaml": "format: 1\nassignments:\n  week1:\n    exercises: [ducci, polka, hanoi]\n"})
    source = shutil.copytree(ROOT / "submissions", tmp_path / "klas")
    leaked = {f"Lek/{name}.py": (ROOT / f"exercises/{name}/reference.py").read_bytes() for name in ("ducci", "hanoi")}
    _, rows, page = similar(write(source, leaked), "-a", "week1", "--python", "/no/python", cwd=tmp_path)
    [row] = [row for row in rows if (row["left"], row["right"]) == ("Lek", "(reference)")]
    assert (row["stands_out"], sorted(row["exercises"].split())) == ("yes", ["ducci", "hanoi"])
    assert "de modeloplossing" in page.read_text("utf-8")


def test_the_file_from_grader_start_is_no_evidence(tmp_path):
    run("start", "ducci", cwd=tmp_path)
    start = (tmp_path / "ducci.py").read_text("utf-8")
    programs = {name: text + "\ndef volgende(r): pass" for name, text in honest_class(10).items()}
    programs |= {"a": start, "b": start, "c": start + program("c"), "d": start + program("d")}
    source = write(tmp_path / "klas", {f"{name}/ducci.py": text for name, text in programs.items()})
    assert standing_out(similar(source, "-e", "ducci")[1]) == []


def test_the_same_rare_wrong_answers_are_a_reason(tmp_path):
    def solution(result):
        return f"def cijfersom(getal):\n    return {result}\n"

    programs = {name: text + solution(-index) for index, (name, text) in enumerate(honest_class(6).items())}
    programs |= {"x": program("x") + solution(4242), "y": program("x") + solution("4240 + 2")}
    source = write(tmp_path / "klas", {f"{name}/cijfersom.py": text for name, text in programs.items()})
    page = similar(source, "-e", "cijfersom", "--behaviour", "--allow-limited")[2].read_text("utf-8")
    assert re.search(r"Alleen deze twee geven bij <code>cijfersom\(.*?het foute antwoord <code>4242<", page)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["nergens"], "nergens"),
        (["klas", "-o", "klas"], "tussen de inzendingen"),
        (["klas", "-o", "mijn"], "index.html"),
        (["klas", "-o", "mijn/index.html"], "kan niet geschreven worden"),
        (["klas", "--starter", "weg.py"], "`weg.py` bestaat niet"),
        (["klas", "--starter", "foto.png"], "geen Python"),
        (["klas", "--earlier", "klas"], "ander jaar"),
        (["klas", "--groups", "foto.png"], "kolom `group`"),
        (["klas", "--behaviour"], "needs -e or -a"),
        (["klas", "-a", "week1"], "course.yaml"),
        (["leeg"], "geen Python-programma"),
    ],
)
def test_a_wrong_call_names_its_cause_and_writes_nothing(tmp_path, options, said):
    folder(tmp_path / "klas", honest_class(2))
    write(tmp_path, {"mijn/index.html": "van mij", "foto.png": b"\x89PNG\0\0", "leeg/a.py": "", "leeg/b.py": ""})
    done = run("similar", *options, cwd=tmp_path)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr
    assert (tmp_path / "mijn/index.html").read_text() == "van mij"
    assert sorted(os.listdir(tmp_path)) == ["foto.png", "klas", "leeg", "mijn"]


def test_without_an_exercise_one_copied_file_of_several_stands_out_under_any_name(tmp_path):
    files = {f"{name}/{task}.py": text for task in "abcd" for name, text in honest_class(12, task).items()}
    del files["s01/c.py"]
    files["s01/mijn werk.py"] = files["s02/c.py"]
    rows = similar(write(tmp_path / "klas", files))[1]
    assert (standing_out(rows), rows[0]["exercises"].split()[0]) == ([("s01", "s02")], "c")


def test_the_report_of_another_download_is_never_lost(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(name, output=None):
        source = folder(Path(name, "klas"), {f"{name}{id}": text for id, text in honest_class(2).items()})
        run_similar(SimilarRequest(source, (), None, None, (), (), None, output, "nl", False, 1, False, None, False))

    for name in "ABA":
        compare(name)
    for name in "ABB":
        compare(name, Path("uit"))
    found = {path.parent.as_posix(): path.read_text("utf-8").splitlines()[1][0] for path in Path().rglob("pairs.csv")}
    assert found == {"reports/klas-similar": "A", "reports/B-klas-similar": "B", "uit/earlier/1": "A", "uit": "B"}
