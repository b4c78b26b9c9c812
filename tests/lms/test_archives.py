import os
import stat
import struct
import unicodedata
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.lms import limits
from grader.lms.download import read_download
from grader.model.errors import Refusal


def patched(content, offset, layout, value):
    """With one field of the first directory entry changed."""
    content = bytearray(content)
    struct.pack_into(layout, content, content.index(b"PK\1\2") + offset, value)
    return bytes(content)


def link():
    info = zipfile.ZipInfo("ducci.py")
    info.external_attr = (stat.S_IFLNK | 0o777) << 16
    return info


BAD = {
    "zip-bomb": lambda z: patched(z({"x.bin": "", "ducci.py": ""}), 24, "<L", 4_000_000_000),
    "too-large": lambda z: z({"ducci.py": bytes(limits.PYTHON_BYTES + 1)}),
    "unsafe-path": lambda z: z({"ducci.py": "", "a\\..\\..\\x.py": ""}),
    "symlink": lambda z: z({link(): "elders.py"}),
    "encrypted": lambda z: patched(z({"ducci.py": ""}), 8, "<H", 1),
    "compression": lambda z: patched(z({"ducci.py": ""}), 10, "<H", zipfile.ZIP_BZIP2),
    "damaged": lambda z: z({"ducci.py": ""})[:-30],
    "zip-too-deep": lambda z: z({"a.zip": z({"b.zip": z({"c.zip": z({"ducci.py": ""})})})}),
    "zip-too-many-files": lambda z: b"PK\1\2" * (limits.ZIP_ENTRIES + 1),
    "too-many-zips": lambda z: z({f"{n}.zip": z({"a.pdf": ""}) for n in range(limits.ATTEMPT_ZIPS + 1)}),
    "too-many-files": lambda z: z({f"{n}.py": "" for n in range(limits.ATTEMPT_FILES + 1)}),
}


@pytest.mark.parametrize("key", BAD)
def test_a_bad_zip_costs_one_submission(either, zipped, key):
    an, jan = either({"an.py": "goed", "jan.zip": BAD[key](zipped)}).students
    assert an.files[0].read() == b"goed"
    assert (jan.files, jan.absent.key) == ((), f"lms.{key}")


def test_a_file_gives_no_more_than_it_declares(either, zipped):
    _, jan = either({"an.py": "", "jan.zip": patched(zipped({"ducci.py": bytes(10_000)}), 24, "<L", 10)}).students
    with pytest.raises(Refusal, match="damaged"):
        jan.files[0].read()


def test_paths_that_escape_the_download(read):
    download = read(["klas/an/a.py", "klas/jan/../../../b.py", "../c.py", "/d.py", "C:/e.py"])
    assert [(s.id, s.absent and s.absent.key) for s in download.students] == [("an", None), ("jan", "lms.unsafe-path")]
    assert [(s.path, s.refused) for s in download.skipped] == [("../c.py", True), ("/d.py", True), ("C:/e.py", True)]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs POSIX")
def test_links_and_pipes_on_disk(tmp_path):
    (tmp_path / "an.py").write_text("")
    (tmp_path / "els.py").symlink_to("an.py")
    (tmp_path / "jan").symlink_to(".")
    os.mkfifo(tmp_path / "jo.py")
    with read_download(tmp_path) as download:
        reasons = [student.absent and student.absent.key for student in download.students]
        assert reasons == [None, "lms.symlink", "lms.symlink", "lms.special-file"]
        (tmp_path / "an.py").write_text("later")
        with pytest.raises(Refusal, match="changed"):
            download.students[0].files[0].read()


@pytest.mark.parametrize("name", ["Zoë De Smet", "Hélène Müller", "François", "Émile Loïc", "Núñez", "Søren"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp850", "cp1252", "macos", "garbled"])
def test_accents(read, name, encoding):
    forms = {"macos": unicodedata.normalize("NFD", name), "garbled": name.encode().decode("cp437")}
    raw = forms[encoding].encode() if encoding in forms else name.encode(encoding)
    assert read({raw + b"_1_assignsubmission_file/a.py": ""}).students[0].name == name


def test_the_unicode_path_field(read):
    info, field = zipfile.ZipInfo("_ukasz.py"), struct.pack("<BL", 1, zlib.crc32(b"_ukasz.py")) + "Łukasz.py".encode()
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    assert read({info: ""}).students[0].id == "Łukasz"


PIECES = [
    *("/", "/", "/", "..", ".", "\\", " - ", "_", "-1", "12", "345", "ducci", "An Maes", "groep", "é", "\n", "²"),
    *("_7_assignsubmission_file", "1-2 - An - ", "Oct 9, 2025 926 PM", "T_r1_poging_2025-10-09-21-26-05", "an_5_6_"),
]
paths = st.builds(
    lambda pieces, ending: "".join(pieces) + ending,
    st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8", min_codepoint=1), min_size=1, max_size=7),
    st.sampled_from([".py", ".py", ".py", ".zip", ".pdf", "/", ".ipynb"]),
)


@given(st.lists(paths, max_size=8))
def test_every_file_is_accounted_for_once(tmp_path_factory, zipped, names):
    source = tmp_path_factory.getbasetemp() / "names.zip"
    source.write_bytes(zipped([(name, "" if name.endswith("/") else "x") for name in names]))
    try:
        download = read_download(source, exercises=["ducci"])
    except Refusal as refusal:
        assert refusal.key == "lms.no-students"
        return
    with download:
        students = download.students
        seen = [item.path for s in students for item in (*s.files, *s.earlier, *s.skipped)]
        seen += [item.path for item in download.skipped]
        assert len({student.id for student in students} - {""}) == len(students)
        assert all(bool(student.files) != bool(student.absent) for student in students)
        assert all(file.read() == b"x" for student in students for file in student.files)
        assert len(seen) == len(set(seen))
        assert download.clutter or {n.replace("\\", "/") for n in names if not n.endswith("/")} <= set(seen)


@given(st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), min_size=1, max_size=4), st.booleans())
def test_damage_gives_a_refusal_at_worst(tmp_path_factory, zipped, changes, inner):
    content = bytearray(zipped({zipfile.ZipInfo("zoë/ducci.py"): "x = 1\n" * 9, zipfile.ZipInfo("jo/a.py"): "y"}))
    for position, byte in changes:
        content[position % len(content)] = byte
    source = tmp_path_factory.getbasetemp() / "damaged.zip"
    source.write_bytes(zipped({"an.py": "", "jan.zip": bytes(content)}) if inner else content)
    try:
        with read_download(source) as download:
            assert not inner or [student.id for student in download.students] == ["an", "jan"]
            contents = {file.read() for student in download.students for file in student.files}
            assert contents <= {b"", b"y", b"x = 1\n" * 9}
    except Refusal as refusal:
        assert refusal.key in ({"lms.damaged"} if inner else {"lms.damaged", "lms.source-damaged", "lms.no-students"})
