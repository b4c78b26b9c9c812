"""Lays out each platform's folders, and runs a pack's real entry script the way that platform does."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
import zipfile
from pathlib import Path
from typing import NamedTuple

import pytest
from harness import run, write

NOBODY = 65534
EXERCISE = {
    "exercise.yaml": """
        format: 1
        title: Twee <keer> & meer
        reference: reference.py
        functions:
          dubbel:
            points: 3
            cases: |
              >>> dubbel(2)
            hidden: |
              >>> dubbel(424242)
          helft:
            cases: |
              >>> helft(8)
        """,
    "reference.py": "def dubbel(x):\n    return x + x  # REFERENCE-CANARY\n\ndef helft(x):\n    return x // 2\n",
}


class Outcome(NamedTuple):
    share: float | None
    """None where the result says that there is no grade."""
    text: str


class Platform:
    def __init__(self, pack, root):
        self.pack, self.root = pack, root
        # Only what a bare server has, and this interpreter as its python3.
        self.environment = {"PATH": str(root / "bin"), "HOME": str(root), "TMPDIR": str(root / "tmp")}
        self.user = None
        for folder in ("bin", "tmp"):
            (root / folder).mkdir()
        for tool in ("base64", "cat", "chmod", "cp", "dirname", "mkdir", "rm"):
            (root / "bin" / tool).symlink_to(shutil.which(tool))
        self.use_python(os.path.realpath(sys.executable))
        self.lay_out()

    def use_python(self, path):
        (self.root / "bin/python3").unlink(missing_ok=True)
        if path:
            (self.root / "bin/python3").symlink_to(path)

    def as_ordinary_user(self):
        if os.geteuid() != 0:
            return
        for python in (os.path.realpath(sys.executable), "/usr/bin/python3.{}".format(*sys.version_info[1:])):
            if os.path.exists(python) and all(folder.stat().st_mode & 1 for folder in Path(python).parents):
                self.use_python(python)
                self.user = NOBODY
                return
        pytest.skip("no Python of this version that an ordinary user can run")

    def unpack(self, folder):
        with zipfile.ZipFile(self.pack) as archive:
            for entry in archive.infolist():
                os.chmod(archive.extract(entry, folder), entry.external_attr >> 16 & 0o777)

    def call(self, command, cwd, stdin=b"", meanwhile=None):
        if self.user:
            for path in (self.root, *self.root.rglob("*")):
                os.chown(path, self.user, self.user, follow_symlinks=False)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, cwd=cwd, env=self.environment, user=self.user, group=self.user, **pipes) as job:
            try:
                if meanwhile:
                    meanwhile(job.pid)
                output, errors = job.communicate(stdin, timeout=200)
            finally:
                job.kill()
        assert job.returncode == 0, errors
        self.errors = errors.decode()
        return output.decode()


class Gradescope(Platform):
    def lay_out(self):
        self.unpack(self.root / "source")
        shutil.copy(self.root / "source/run_autograder", self.root)
        (self.root / "results").mkdir()
        self.program, self.suite = self.root / "source/grader.bin", self.root / "source/suite.zip"
        self.results = self.root / "results/results.json"

    def hand_in(self, files, meanwhile=None):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        write(self.root / "submission", files).mkdir(exist_ok=True)
        self.call(["./run_autograder"], self.root, meanwhile=meanwhile)
        results = json.loads(self.results.read_text())
        text = "\n".join([results["output"], *(test["output"] for test in results.get("tests", ()))])
        graded = "score" in results
        assert graded == ("tests" in results) == (results["extra_data"]["status"] != "not-graded")
        return Outcome(results["score"] / 4 if graded else None, " ".join(text.split()))


class Vpl(Platform):
    def lay_out(self):
        self.home = self.root / "home"
        self.unpack(self.root / "execution-files")
        self.program, self.suite = self.root / "execution-files/grader.bin", self.home / ".grader/suite.zip"
        self.environment["HOME"] = str(self.home)
        self.seconds = 240

    def hand_in(self, files):
        variables = {"VPL_MAXTIME": self.seconds, "VPL_GRADEMIN": "0.00000", "VPL_GRADEMAX": "20.00000"}
        variables |= {f"VPL_SUBFILE{number}": name for number, name in enumerate(files)}
        script = "#!/bin/bash\n" + "".join(f"export {name}='{value}'\n" for name, value in variables.items())
        script += 'export VPL_SUBFILES="{}\n"\n'.format("\n".join(files))
        write(self.home, {**files, "vpl_environment.sh": script})
        shutil.copytree(self.root / "execution-files", self.home, dirs_exist_ok=True)
        assert self.call(["./vpl_evaluate.sh"], self.home) == ""
        for path in (self.root / "execution-files").iterdir():
            (self.home / path.name).unlink()
        output = self.call(["./vpl_execution"], self.home)
        assert self.errors == "" and output.startswith("<|--\n") and "\n--|>\n" in output
        grades = re.findall(r"^Grade :=>>(.*)", output, re.M)
        return Outcome(float(grades[-1]) / 20 if grades else None, output)


class CodeRunner(Platform):
    """From the question as Moodle imports it."""

    def lay_out(self):
        with zipfile.ZipFile(self.pack) as archive:
            self.question = ElementTree.fromstring(archive.read("question.xml")).find("question")
        support = {file.get("name"): base64.b64decode(file.text) for file in self.question.iterfind("testcases/file")}
        self.folder = write(self.root / "jobe", support)
        self.program, self.suite = self.folder / "grader.bin", self.folder / "grader-suite.bin"

    def hand_in(self, files):
        """The first file is the answer, and the others are attachments."""
        names = list(files)
        values = {"STUDENT_ANSWER": files[names[0]] if files else "", "ATTACHMENTS": ",".join(names[1:])}
        template = self.question.findtext("template")
        assert not re.search(r"\{[%#]", template)
        program = re.sub(
            r"\{\{(.*?)\}\}",
            lambda field: values[field[1].strip().removesuffix(" | e('py')")].replace("\\", "\\\\").replace('"', '\\"'),
            template,
        )
        write(self.folder, {name: files[name] for name in names[1:]} | {"__tester__.python3": program.encode()})
        outcome = json.loads(self.call([self.root / "bin/python3", "-BE", "__tester__.python3"], self.folder))
        assert self.errors == ""
        graded = "fraction" in outcome
        return Outcome(outcome["fraction"] if graded else None, outcome["prologuehtml"])


class Dodona(Platform):
    def lay_out(self):
        self.unpack(self.root)
        (self.root / "exercises/twee/evaluation").rename(self.root / "resources")
        self.program, self.suite = self.root / "judge/grader.bin", self.root / "resources/suite.zip"
        self.config = json.loads((self.root / "exercises/twee/config.json").read_text())["evaluation"]
        self.config |= {"natural_language": "nl", "programming_language": "python"}

    def hand_in(self, files):
        source = write(self.root, {"submission/source": next(iter(files.values()), "")}) / "submission/source"
        (workdir := self.root / "workdir").mkdir(exist_ok=True)
        paths = {"resources": self.root / "resources", "source": source, "judge": self.root / "judge"}
        job = json.dumps(self.config | paths | {"workdir": workdir}, default=str)
        commands = list(map(json.loads, self.call([self.root / "judge/run"], workdir, job.encode()).splitlines()))
        assert [commands[0]["command"], commands[-1]["command"]] == ["start-judgement", "close-judgement"]
        status = commands[-1]["status"]
        messages = [command["message"] for command in commands if "message" in command]
        text = " ".join(message["description"] for message in messages if "permission" not in message)
        self.for_staff = " ".join(each["description"] for each in messages if each.get("permission") == "staff")
        graded = status["enum"] != "internal error"
        return Outcome(float(status["human"].split()[0].replace(",", ".")) / 4 if graded else None, text)


PLATFORMS = {"gradescope": Gradescope, "vpl": Vpl, "coderunner": CodeRunner, "dodona": Dodona}


@pytest.fixture(scope="session")
def exercise(tmp_path_factory):
    return write(tmp_path_factory.mktemp("exercise") / "twee", EXERCISE)


@pytest.fixture(scope="session")
def offline(tmp_path_factory):
    """A cache that no other test has downloaded anything into."""
    return {"GRADER_CACHE": str(tmp_path_factory.mktemp("cache"))}


@pytest.fixture(scope="session")
def packed(exercise, offline, tmp_path_factory):
    made = {}

    def pack(target, *options):
        if (target, options) not in made:
            path = tmp_path_factory.mktemp("pack") / "pack.zip"
            done = run("pack", exercise, "--for", target, "-o", path, "--offline", *options, env=offline)
            assert done.returncode == 0, done.stderr
            made[target, options] = path
        return made[target, options]

    return pack


@pytest.fixture
def platform(packed):
    """Not under pytest's own folder: that is closed to other users, which would do the guards' work for them."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield lambda target, *options: PLATFORMS[target](packed(target, *options), Path(folder))
