"""The docs' examples are run as they are written."""

import json
import re
import shlex

import jsonschema
import pytest
import yaml
from harness import ROOT, run, write
from markdown_it import MarkdownIt

from grader.authoring.new import create
from grader.authoring.validate.run import validate
from grader.exercise.schema import json_schema

DOCS = ROOT / "docs"
SCHEMA = json.loads((DOCS / "exercise.schema.json").read_text("utf-8"))


def blocks(page):
    """Each code block: its language, its text, and the paragraph before it."""
    before = ""
    for token in MarkdownIt().parse((DOCS / page).read_text("utf-8")):
        if token.type == "fence":
            yield token.info, token.content, before
            before = ""
        elif token.type == "inline":
            before = token.content


def format_examples():
    examples = []
    for language, text, _ in blocks("exercise-format.md"):
        if language == "yaml":
            examples.append({"exercise.yaml": text})
        elif language == "python" and (named := re.match(r"# (\w+\.py)\n", text)):
            examples[-1][named[1]] = text
    return examples


def test_the_tutorial_as_typed(tmp_path):
    """A block after a file's name and a colon is that file. In a command's output, `...` stands for any text."""
    codes = []
    for language, text, before in blocks("tutorial.md"):
        if named := re.search(r"`([\w/]+\.\w+)`:$", before):
            write(tmp_path, {named[1]: text})
        for command, shown in re.findall(r"^\$ grader (.*)\n((?:[^$].*\n)*)", text * (language == "console"), re.M):
            done = run(*shlex.split(command), cwd=tmp_path)
            pattern = ".*".join(re.escape(piece.strip()) for piece in shown.split("..."))
            assert re.fullmatch(pattern, done.stdout.strip(), re.S), (command, done.stdout, done.stderr)
            codes.append((command.split()[0], done.returncode))
    assert codes == [
        *[("new", 0), ("validate", 1), ("audit", 1), ("validate", 0), ("audit", 0)],
        *[("pack", 0), ("check", 1), ("batch", 0)],
    ]
    results = map(json.loads, (tmp_path / "punten/results.jsonl").read_text("utf-8").splitlines())
    assert {result["student"]: result["status"] for result in results} == {"Amira": "passed", "Daan": "failed"}
    assert {"index.html", "grades.csv", "grades.xlsx", "students"} <= {p.name for p in (tmp_path / "punten").iterdir()}


@pytest.mark.parametrize("files", format_examples())
def test_each_example_of_the_format_is_a_sound_exercise(files, tmp_path, sandbox):
    assert validate(write(tmp_path, files), sandbox).problems == ()


def test_the_shipped_schema_is_that_of_the_types():
    assert json_schema() == SCHEMA, "run: grader schema exercise > docs/exercise.schema.json"
    assert json.loads(run("schema", "exercise").stdout) == SCHEMA


def test_the_schema_accepts_every_exercise_that_we_ship(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [*ROOT.glob("exercises/*/exercise.yaml"), *(create(k, k)[0] for k in ("function", "program", "class"))]
    texts = [path.read_text("utf-8") for path in paths]
    texts += [
        text for page in ("exercise-format.md", "tutorial.md") for kind, text, _ in blocks(page) if kind == "yaml"
    ]
    validator = jsonschema.Draft202012Validator(SCHEMA)
    validator.check_schema(SCHEMA)
    for text in texts:
        validator.validate(yaml.safe_load(text))
    assert not validator.is_valid({"format": 1, "functions": {"f": {"hiden": ""}}})


def test_the_result_schema_accepts_a_result():
    result = run("check", "-", "-e", ROOT / "exercises/delers", "-f", "json", stdin="def delers(getal): return [1]")
    jsonschema.validate(json.loads(result.stdout), json.loads(run("schema", "result").stdout))


@pytest.mark.parametrize("page", ["tutorial.md", "authoring.md"])
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", (DOCS / page).read_text("utf-8"))
    assert targets
    assert [target for target in targets if not (DOCS / target).exists()] == []
