"""The same command a second time: after a change, a stop or a full disk."""

import os
import signal

import pytest
from harness import write

pytestmark = pytest.mark.usefixtures("one_version")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def stamps(room):
    return {name: (room.out / "students" / name).stat().st_mtime_ns for name in room.reports()}


def test_only_what_changed_is_graded_again(classroom):
    room = classroom
    room.hand_in({f"{name}/rekenen.py": room.RIGHT for name in ("an", "bo", "cas", "dirk")})
    room.hand_in({"els/rekenen.py": "from hulp import *", "els/hulp.py": room.RIGHT})
    room.batch("-j1")
    before = stamps(room)
    write(room.out, {"notities.txt": "van mij", "students/fien.html": "van mij", "grades.csv": "bewerkt"})
    room.hand_in({"bo/rekenen.py": room.WRONG, "els/hulp.py": room.WRONG, "fien/rekenen.py": room.RIGHT})
    (room.source / "cas/rekenen.py").rename(room.source / "cas/rekenen.rar")
    (room.out / "students/dirk.html").unlink()

    said = room.batch("-j1", code=3).stdout
    assert room.scores() == {"an": 3, "bo": 1.5, "cas": None, "dirk": 3, "els": 1.5, "fien": 3}
    assert [line.strip() for line in said.splitlines() if "→" in line] == [
        "bo (rekenen): 3 → 1,5",
        "cas (rekenen): 3 → geen score",
        "els (rekenen): 3 → 1,5",
    ]
    assert room.reports() == ["an.html", "bo.html", "dirk.html", "els.html", "fien-2.html", "fien.html"]
    assert stamps(room)["an.html"] == before["an.html"]
    assert [room.text(name) for name in ("notities.txt", "students/fien.html")] == ["van mij", "van mij"]
    assert room.text("edited/grades-1.csv") == "bewerkt"
    assert "grades-1.csv" in said


def test_another_exercise_or_option_has_everything_graded_again(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT})
    classroom.batch()
    assert "1 ongewijzigd" in classroom.batch().stdout
    assert "ongewijzigd" not in classroom.batch("--regrade").stdout
    spec = classroom.exercise / "exercise.yaml"
    spec.write_text(spec.read_text().replace("points: 2", "points: 4"))
    assert "3 → 5" in classroom.batch().stdout
    assert "unchanged" not in classroom.batch("--lang", "en").stdout
    assert 'lang="en"' in classroom.text("students/an.html")


def test_someone_elses_file_is_not_overwritten(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT})
    write(classroom.out, {"index.html": "mijn site"})
    assert "index.html" in classroom.batch(code=2).stderr
    assert classroom.text("index.html") == "mijn site"
    assert os.listdir(classroom.out) == ["index.html"]


@posix
@pytest.mark.parametrize(("name", "jobs", "code"), [("SIGINT", 2, 130), ("SIGTERM", 1, 143), ("SIGKILL", 2, -9)])
def test_a_stopped_run_leaves_whole_files_and_no_process_and_goes_on(classroom, name, jobs, code):
    room = classroom
    room.hand_in({f"s{number:02}.py": room.SLOW for number in range(16)})
    process = room.start("-j", jobs, start_new_session=True)
    room.wait(lambda: len(room.reports()) >= 3)
    # Ctrl-C reaches the whole group.
    (os.killpg if name == "SIGINT" else os.kill)(process.pid, getattr(signal, name))
    said = process.communicate(timeout=60)[1]
    assert process.returncode == code
    assert said == ("" if code < 0 else "Onderbroken. Geef hetzelfde commando opnieuw om verder te gaan.\n")
    room.assert_nothing_is_left()
    before = stamps(room)
    assert all(room.text(f"students/{report}").endswith("</html>\n") for report in before)
    assert not (room.out / "results.jsonl").exists()

    room.batch("-j4")
    assert list(room.scores().values()) == [3] * 16
    assert len(before.items() - stamps(room).items()) <= 1


@posix
def test_a_second_run_on_the_same_folder_is_refused(classroom):
    classroom.hand_in({f"s{number}.py": classroom.SLOW for number in range(6)})
    first = classroom.start("-j1")
    classroom.wait(classroom.reports)
    first.send_signal(signal.SIGSTOP)
    assert "Een andere" in classroom.batch(code=2).stderr
    first.send_signal(signal.SIGCONT)
    assert first.wait(60) == 0
    assert len(classroom.results()) == 6


@posix
def test_after_a_full_disk_nothing_is_half_written(classroom):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

    classroom.hand_in({f"s{number:02}.py": classroom.RIGHT + "#" * 5000 for number in range(20)})
    # Python does not notice that its own bytecode file is cut off.
    classroom.env["PYTHONDONTWRITEBYTECODE"] = "1"
    process = classroom.start("-j2", preexec_fn=small_disk)
    assert "is vol" in process.communicate(timeout=120)[1]
    assert process.returncode == 3
    classroom.assert_nothing_is_left()
    assert sorted(os.listdir(classroom.out)) == [".grader", "staff", "students"]
    assert all(classroom.text(f"students/{report}").endswith("</html>\n") for report in classroom.reports())
    assert "ongewijzigd" in classroom.batch().stdout
    assert list(classroom.scores().values()) == [3] * 20
