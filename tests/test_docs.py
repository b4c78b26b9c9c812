"""The docs' examples are run as they are written, and what the docs point at is there.

Other pages' examples are run beside what they describe: api.md and result-format.md in test_api.py, a course.yaml in
course_files/test_reader.py, and site-service.md in web/test_service.py.
"""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
import urllib.parse
import zipfile

import click
import jsonschema
import pytest
import yaml
from harness import ROOT, run, write
from markdown_it import MarkdownIt
from sites import Client, Site

from grader.authoring.new import create
from grader.authoring.validate.run import validate
from grader.cli import main
from grader.exercise.schema import json_schema

DOCS = ROOT / "docs"
SCHEMA = json.loads((DOCS / "exercise.schema.json").read_text("utf-8"))
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
EVERY_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
DUCCI, POLKA = ((ROOT / "exercises" / name / "reference.py").read_bytes() for name in ("ducci", "polka"))


def blocks(page):
    """Each code block: its language, its text, and the paragraph before it."""
    before = ""
    for token in MarkdownIt().parse((DOCS / page).read_text("utf-8")):
        if token.type == "fence":
            yield token.info, token.content, before
            before = ""
        elif token.type == "inline":
            before = token.content


def block(page, language):
    (text,) = (text for kind, text, _ in blocks(page) if kind == language)
    return text


def commands(page):
    """The arguments of each `grader` command in the page's shell examples."""
    text = "".join(text for kind, text, _ in blocks(page) if kind in ("sh", "console"))
    return [shlex.split(line, comments=True) for line in re.findall(r"(?:^|\$ |bin/)grader (.*)", text, re.M)]


def inline(page, kind):
    tokens = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [child for token in tokens for child in token.children or () if child.type == kind]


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
            # A report wraps at the terminal's width, which a pytest-xdist worker inherits.
            done = run(*shlex.split(command), cwd=tmp_path, env={"COLUMNS": "100"})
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


def test_a_course_is_started_as_typed(tmp_path):
    doctor, new, validate_course, serve, backup = commands("start.md")
    with Site(tmp_path / "course", files={"course.yaml": block("start.md", "yaml")}) as site:
        assert "full" in site.command(*doctor).stdout
        assert [site.command(*each).returncode for each in (new, validate_course)] == [0, 0]
        site.url, first = site.spawn(*serve, "--port", 0, "-j", 1, ready=r"(http://[\d.:]+)(/enter/\S+)\n").groups()
        teacher = Client(site)
        assert teacher.post(first, {"name": "An Claes"}).status == 200
        preview = teacher.post("/staff/roster", {"typed": block("start.md", "csv")}).text
        rows = re.search(r'name="rows" value="([^"]+)"', preview)[1]
        links = re.findall(r'data-copy="([^"]+)"', teacher.post("/staff/enrol", {"rows": rows, "links": "on"}).text)
        assert len(links) == 3
        assert "Lijsten" in Client(site, link=links[0]).sign_in().get("/").text

        assert site.command(*backup).returncode == 0
        assert backup in commands("teaching.md")
    (restore,) = (each for each in commands("teaching.md") if each[0] == "restore")
    with Site(tmp_path / "elsewhere", files={"backup.zip": (site.folder / "backup.zip").read_bytes()}) as restored:
        assert restored.command(*restore).returncode == 0
        assert (restored.folder / "exercises/groter/exercise.yaml").exists()


def test_an_assignment_is_marked_as_typed(tmp_path):
    times = {"Zoë De Smet": "Thursday, 18", "Noor Peeters": "Monday, 15", "Jan Maes": "Wednesday, 17"}
    sheet = "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Last modified (submission)\n"
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
        for number, (name, day) in enumerate(times.items(), 4710):
            sheet += f'Participant {number},{name},,20.00,Yes,"{day} February 2027, 9:00 PM"\n'
            for file, source in {"ducci_v2.py": DUCCI, "polka.py": POLKA}.items():
                download.writestr(f"{name}_{number}_assignsubmission_file/{file}", source)
    course, decisions = block("instructors.md", "yaml"), block("instructors.md", "csv")
    write(tmp_path, {"course.yaml": course, "decisions.csv": decisions, "worksheet.csv": sheet})
    (batch,) = commands("instructors.md")
    done = run(*batch, "--decisions", "decisions.csv", "--lang", "en", "-j", 1, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    output = tmp_path / "reports/download-week1"
    filled = csv.DictReader((output / "gradebook.csv").read_text("utf-8").splitlines())
    assert [float(row["Grade"]) for row in filled] == [20, 18.5, 16]
    assert block("course-format.md", "text").splitlines()[0] in (output / "results.jsonl").read_text("utf-8")

    shutil.copy(tmp_path / "download.zip", tmp_path / "2026.zip")
    (similar,) = commands("similar.md")
    assert run(*similar, cwd=tmp_path).returncode == 0


def test_the_students_guide_as_typed(tmp_path):
    write(tmp_path, {"mijn_oplossing.py": DUCCI})
    run("pack", "ducci", "--for", "students", "-o", "week3.zip", cwd=tmp_path)
    at_home = [each for each in commands("studenten.md") if each[0] != "submit"]
    assert [run(*each, cwd=tmp_path).returncode for each in at_home] == [0, 0, 0, 1, 0, 0, 1]
    assert "Begin hier" in (tmp_path / "rapport.html").read_text("utf-8")


def test_the_calls_of_a_platform_as_typed(tmp_path):
    write(tmp_path, {"ducci.py": DUCCI})
    pack, check = commands("integration.md")
    assert run(*pack, "--offline", cwd=tmp_path).returncode == 0
    assert zipfile.is_zipfile(tmp_path / "ducci-gradescope.zip")
    run("pack", "ducci", "--for", "students", "-o", "ducci.zip", cwd=tmp_path)
    done = run(*check[: check.index("<")], cwd=tmp_path, stdin=DUCCI.decode())
    assert json.loads(done.stdout)["status"] == "passed"
    job = yaml.safe_load(block("integration.md", "yaml"))["grade"]
    assert run(*shlex.split(job["script"])[1:], cwd=tmp_path).returncode == 0
    assert "<testsuite " in (tmp_path / job["artifacts"]["reports"]["junit"]).read_text("utf-8")
    (plugin,) = (text for _, text, _ in blocks("integration.md") if text.startswith("pytest "))
    subprocess.run([sys.executable, "-m", *shlex.split(plugin)], cwd=tmp_path, check=True, capture_output=True)


def test_the_import_as_typed(tmp_path):
    course = {
        "week 1/som/config.json": "{}",
        "week 1/som/evaluation/suite.yaml": '- {tab: Som, testcases: [{expression: "som(1, 2)", return: 3}]}',
        "week 1/som/solution/solution.nl.py": "def som(a, b): return a + b",
        "week 1/inleiding/config.json": '{"type": "content"}',
        "week 2/schildpad/config.json": "{}",
        "week 2/schildpad/evaluation/leesmij.txt": "",
    }
    write(tmp_path / "my-course", course)
    (command,) = commands("import.md")
    shown = block("import.md", "console").splitlines()[1:]
    assert run(*command, cwd=tmp_path).stdout.splitlines() == shown


def test_the_readme_has_the_command_that_ci_runs():
    (tests,) = (text for _, text, _ in blocks(ROOT / "README.md") if "pytest" in text)
    assert tests in (ROOT / ".ci/run").read_text("utf-8")


@EVERY_PAGE
def test_every_command_and_option_exists(page):
    """Also in running text, and where an example needs a cluster, a server or a real address."""
    mentioned = [code.content.split()[1:] for code in inline(page, "code_inline") if code.content.startswith("grader ")]
    for words in [*commands(page), *mentioned]:
        command = main.run
        while isinstance(command, click.Group) and words and words[0].islower() and words[0].isalpha():
            command = command.get_command(click.Context(command), words.pop(0))
            assert command
        known = {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known


def links(page):
    """The file and the anchor of each link that stays within the project."""
    targets = [each.attrs["href"] for each in inline(page, "link_open")]
    targets += [each.attrs["src"] for each in inline(page, "image")]
    local = (url for url in map(urllib.parse.urlsplit, targets) if not url.scheme)
    return {((page.parent / url.path).resolve() if url.path else page, url.fragment) for url in local}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@EVERY_PAGE
def test_links_and_paths_lead_somewhere(page):
    dead = [(file, at) for file, at in links(page) if not file.exists() or (at and at not in anchors(file))]
    assert dead == []
    rooms = "|".join(room.name for room in (ROOT / "grader").iterdir() if room.is_dir())
    path = re.compile(rf"(grader|tests|docs|\.ci)/[\w./-]*|({rooms})/[\w./]*")
    named = [code.content for code in inline(page, "code_inline") if path.fullmatch(code.content)]
    assert [name for name in named if not (ROOT / name).exists() and not (ROOT / "grader" / name).exists()] == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()
    assert set(DOCS.glob("*.png")) <= {file for page in PAGES for file, _ in links(page)}
