import sys
from pathlib import Path

import pytest
from harness import run, write

from grader.authoring.new import create
from grader.exercise import loader
from grader.model.errors import Refusal


@pytest.mark.parametrize("kind", ["function", "program", "class"])
def test_a_new_exercise_is_sound(tmp_path, kind):
    assert run("new", "eerste-stap", "--kind", kind, cwd=tmp_path).returncode == 0
    validated = run("validate", "eerste-stap", cwd=tmp_path)
    assert (validated.returncode, validated.stdout.count("\n")) == (0, 1), validated.stdout
    audited = run("audit", "eerste-stap", cwd=tmp_path)
    assert audited.returncode == 0, audited.stdout


@pytest.mark.parametrize(
    ("name", "function", "kind"),
    [
        ("som", "som", "Som"),
        ("Week 3 - Café", "week_3_cafe", "Week3Cafe"),
        ("exercises/h2.4_lussen/", "h2_4_lussen", "H24Lussen"),
        ("2048", "oplossing", "Teller"),
        ("max", "oplossing", "Max"),
        ("class", "oplossing", "Class"),
        ("none", "none", "Teller"),
        ("null", "oplossing", "Teller"),
        ("数", "oplossing", "Teller"),
    ],
)
def test_any_sensible_name_works(tmp_path, monkeypatch, name, function, kind):
    for form, part in (("function", function), ("class", kind)):
        (tmp_path / form).mkdir()
        monkeypatch.chdir(tmp_path / form)
        [draft] = loader.load(create(name, form)[0].parent).parts
        assert draft.part.name == part


@pytest.mark.parametrize("name", ["", ".", "../weg", "/weg", "a/b", "a\\b", ".git", "a\nb", "a:b", "x" * 61, "CON"])
def test_an_odd_name_is_refused(tmp_path, monkeypatch, name):
    (tmp_path / "in").mkdir()
    monkeypatch.chdir(tmp_path / "in")
    with pytest.raises(Refusal):
        create(name.replace("/weg", f"{tmp_path}/weg") if name == "/weg" else name, "function")
    assert list(tmp_path.rglob("*")) == [tmp_path / "in"]


def test_never_overwrites(tmp_path):
    write(tmp_path, {"exercises/som/reference.py": "van mij"})
    done = run("new", "Som", cwd=tmp_path)
    assert done.returncode == 2
    assert "already exists" in done.stderr
    assert [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*")] == [Path("exercises/som/reference.py")]
    assert (tmp_path / "exercises/som/reference.py").read_text() == "van mij"


def test_says_what_is_in_the_way(tmp_path):
    done = run("new", "som", cwd=write(tmp_path, {"exercises": ""}))
    assert done.returncode == 2
    assert "exercises is a file" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="no modes")
def test_the_hidden_cases_and_the_reference_are_for_the_owner_only(tmp_path):
    assert run("new", "geheim", cwd=tmp_path).returncode == 0
    assert {path.stat().st_mode & 0o777 for path in tmp_path.glob("exercises/geheim/*.*")} == {0o600}
