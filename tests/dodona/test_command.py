import json
import os

import pytest
from harness import check, run, write

DOUBLE = {
    "config.json": '{"description": {"names": {"nl": "Dubbel"}}}',
    "description/description.nl.html": "<p>Schrijf <code>dubbel</code>.</p>",
    "description/media/a.png": b"\x89PNG",
    "description/boilerplate/boilerplate": "def dubbel(x):\n    pass\n",
    "evaluation/eigen.yaml": '- {tab: T, testcases: [{expression: "dubbel(2)", return: 4}]}',
    "evaluation/ander.yaml": "[]",
    "solution/solution.nl.py": "def dubbel(x): return 2 * x",
}
SHARED = {"dirconfig.json": json.dumps({"evaluation": {"test_suite": "eigen.yaml", "time_limit": 8}})}


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def test_one_exercise(tmp_path):
    write(tmp_path, under("cursus", SHARED) | under("cursus/dubbel", DOUBLE))
    target = tmp_path / "nieuw"
    done = run("import", tmp_path / "cursus/dubbel", "-o", target)
    assert done.returncode == 0, done.stdout
    assert "solution/solution.nl.py passes." in done.stdout
    assert (target / "statement.nl.md").read_text() == "Schrijf `dubbel`.\n"
    assert (target / "media/a.png").read_bytes() == b"\x89PNG"
    assert "starter: starter.py" in (text := (target / "exercise.yaml").read_text())
    assert "total_seconds: 8" in text
    assert check(tmp_path, "def dubbel(x): return x + 3", target)["status"] == "failed"

    (target / "exercise.yaml").write_text("mine")
    again = run("import", tmp_path / "cursus/dubbel", "-o", target)
    assert again.returncode == 2
    assert (target / "exercise.yaml").read_text() == "mine"


def test_a_tree_goes_on_after_a_bad_exercise(tmp_path):
    files = SHARED | {
        "config.json": "{}",
        "a/kapot/config.json": "{",
        "lezen/config.json": '{"type": "content"}',
        "sql/config.json": '{"programming_language": "sql\\u001b[2J"}',
        **under("a/dubbel", DOUBLE),
        **under("b/Dubbel", DOUBLE | {"solution/solution.nl.py": "def dubbel(x): return x"}),
        **under("bezet", DOUBLE),
    }
    write(tmp_path, under("cursus", files) | {"uit/bezet/werk.txt": "mine"})
    done = run("import", "cursus", "-o", "uit", cwd=tmp_path)
    assert done.returncode == 1
    assert sorted(os.listdir(tmp_path / "uit")) == ["a-dubbel", "b-Dubbel", "bezet"]
    assert os.listdir(tmp_path / "uit/bezet") == ["werk.txt"]
    for words in [
        "a/kapot: not imported: config.json is not valid JSON",
        "lezen: skipped: a reading activity",
        "sql: skipped: its programming language is sql\\x1b",
        "does not pass: 0 of 1 cases; at `dubbel(2)`",
        "2 imported, 2 skipped, 2 not imported. The solution passes in 1 of the 2 with one.",
    ]:
        assert words in done.stdout


@pytest.mark.parametrize("name", ["leeg", "weg"])
def test_nothing_to_import_is_a_wrong_call(tmp_path, name):
    (tmp_path / "leeg").mkdir()
    assert run("import", name, "-o", "uit", cwd=tmp_path).returncode == 2
    assert not (tmp_path / "uit").exists()


def test_media_of_the_repository(tmp_path):
    links = '![](media/a.png) ![](./media/ons%20logo.png "Logo") [kaart](media/kaart(1).pdf#2) ![](media/zoek.png)'
    shared = {"media/a.png": "ander", "media/ons logo.png": "logo", "media/kaart(1).pdf": "", "media/rest.png": ""}
    exercise = DOUBLE | {"description/description.nl.md": links}
    write(tmp_path / "cursus", SHARED | shared | under("week/dubbel", exercise))
    done = run("import", tmp_path / "cursus", "-o", tmp_path / "alles")
    media = {path.name: path.read_bytes() for path in (tmp_path / "alles/dubbel/media").iterdir()}
    assert media == {"a.png": b"\x89PNG", "ons logo.png": b"logo", "kaart(1).pdf": b""}
    assert done.stdout.count("links to") == done.stdout.count("links to media/zoek.png") == 1

    done = run("import", tmp_path / "cursus/week/dubbel", "-o", tmp_path / "een")
    assert "links to media/ons logo.png" in done.stdout
    assert os.listdir(tmp_path / "een/media") == ["a.png"]


def test_a_link_cannot_lead_out_of_media(tmp_path):
    exercise = DOUBLE | {"description/description.nl.md": "![](media/%2E%2E/geheim.txt)"}
    write(tmp_path / "cursus", SHARED | {"media/b.png": "", "geheim.txt": "x"} | under("dubbel", exercise))
    done = run("import", tmp_path / "cursus", "-o", tmp_path / "uit")
    assert "links to media/../geheim.txt" in done.stdout
    assert not list((tmp_path / "uit").rglob("geheim.txt"))
