"""Report names, the ledger and the journal."""

import os
import re
import unicodedata

from hypothesis import example, given
from hypothesis import strategies as st

from grader.batch.folder import OutputFolder, checksum
from grader.batch.journal import Journal, Record
from grader.batch.names import ReportNames
from grader.report.mistakes import Grade


@given(
    st.lists(
        st.text("aAßé/\\.:*? -\0\n\u202e字", max_size=6)
        | st.sampled_from(["jan", "Jan", "jan-2", "Zoë", "Zoe\u0308", "..", "a/b", "a\\b"])
    )
)
@example(["CON", "nul.txt", "字" * 300, "字" * 301, ".verborgen", "-rf", "eigen"])
def test_report_names_are_safe_and_differ_on_every_system(students):
    names = ReportNames(["Eigen.html"])
    paths = [names.make(student, student, None) for student in students]
    paths += [names.make(student, student * 2, student) for student in students]
    folded = [unicodedata.normalize("NFD", path).lower() for path in ["Eigen.html", *paths]]
    assert len(set(folded)) == len(folded)
    for path in paths:
        assert re.fullmatch(r'(?!(con|nul)\.)[^-. /][^<>:"/\\|?*\x00-\x1f]*\.html', path, re.I)
        assert len(path.encode()) < 255


def test_a_file_from_a_run_that_never_finished_is_still_known_as_the_graders(tmp_path):
    with OutputFolder(tmp_path) as folder:
        folder.write("students/a.html", b"een")
    with open(tmp_path / ".grader/written", "ab") as ledger:
        ledger.write(b'\n["students/b.ht')
    with OutputFolder(tmp_path) as folder:
        assert folder.holds("students/a.html", checksum(b"een"))
        folder.write("students/c.html", b"drie")
    with OutputFolder(tmp_path) as folder:
        folder.finish([])
    assert os.listdir(tmp_path / "students") == []


def test_a_ledger_cannot_point_outside_the_folder(tmp_path):
    (tmp_path / "buiten").write_bytes(b"x")
    (tmp_path / "uit/.grader").mkdir(parents=True)
    (tmp_path / "uit/.grader/written").write_text(f'["../buiten","{checksum(b"x")}"]')
    with OutputFolder(tmp_path / "uit") as folder:
        folder.finish([])
    assert (tmp_path / "buiten").exists()


def test_a_link_in_a_reports_place_is_not_written_through(tmp_path):
    (tmp_path / "eigen").write_bytes(b"van mij")
    with OutputFolder(tmp_path / "uit") as folder:
        (tmp_path / "uit/students/a.html").symlink_to(tmp_path / "eigen")
        folder.write("students/a.html", b"rapport")
    assert (tmp_path / "eigen").read_bytes() == b"van mij"
    assert folder.kept == ["edited/a-1.html"]


@given(start=st.integers(0, 400), length=st.integers(0, 400), noise=st.binary(max_size=8))
def test_a_damaged_journal_gives_only_whole_records_and_takes_new_ones(tmp_path_factory, start, length, noise):
    def graded(key):
        return Record(key, Grade("passed", 1.0, ((1.0, True),)), 1.0), b'{"student":"%s"}' % key.encode()

    with OutputFolder(tmp_path_factory.mktemp("journal")) as folder:
        with Journal(folder) as journal:
            for key in "abc":
                journal.add(*graded(key))
        whole = (folder.state / "journal").read_bytes()
        (folder.state / "journal").write_bytes(whole[:start] + noise + whole[start + length :])
        with Journal(folder) as journal:
            journal.add(*graded("d"))
        with Journal(folder) as journal:
            assert "d" in journal.records
            assert all(journal.line(key) == graded(key)[1] for key in journal.records)
