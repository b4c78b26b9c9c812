import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.code.decoding import decode
from grader.exercise.catalogue import Summary, identify

CODE = "# Zoë’s poging\ndef f():\n    return '€'\n"  # noqa: RUF001


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_it_was_saved(encoding, line_end):
    source = decode(CODE.replace("\n", line_end).encode(encoding))
    assert (source.text, source.usable) == (CODE, True)
    assert [finding.code for finding in source.findings] == ([] if "utf-8" in encoding else ["encoding"])


def test_the_rest_of_a_file_survives_a_byte_that_no_encoding_has():
    assert decode(b"# \x81\nx = '\xe9'\n").text.endswith("\nx = 'é'\n")


def test_only_a_byte_order_mark_makes_no_noise(caplog):
    assert decode(b"\xef\xbb\xbf").findings[0].code == "empty-file"
    assert not caplog.records


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"", "empty-file", "default"),
        (b"\xef\xbb\xbf \r\n", "empty-file", "default"),
        (b"# later\n", "empty-file", "comments"),
        (b"%PDF-1.7\n", "not-python", "pdf"),
        (b"{\\rtf1\\ansi def f():", "not-python", "rtf"),
        (b"PK\x03\x04\x14\x00\x00\x00ducci.py", "not-python", "archive"),
        (CODE.encode("utf-16-le"), "not-python", "utf16"),
        (CODE.encode("utf-16-be"), "not-python", "utf16"),
        (bytes(range(256)) * 4, "not-python", "default"),
        (b'{"cells": [{', "not-python", "notebook"),
        (b"x = 1\n" * 50_000, "not-python", "too-large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_python_is_said_to_be_so(content, code, cause):
    source = decode(content)
    assert (source.usable, source.findings[0].code, source.findings[0].cause) == (False, code, cause)


def test_a_notebook_gives_its_code_cells():
    cells = [
        {"cell_type": "markdown", "source": ["# Titel"]},
        {"cell_type": "code", "source": ["%matplotlib inline\n", "!pip list\n", "x = (7\n", "  % 4)"]},
        {"cell_type": "code", "source": "%%bash\nls -l"},
        {"cell_type": "code", "source": "%%time\ny = x"},
    ]
    names = {}
    exec(decode(json.dumps({"cells": cells}).encode()).text, names)
    assert names["y"] == 3


@given(st.sampled_from([b"", b"\xff\xfe", b'{"cells": ', b"# coding: iso"]), st.binary(max_size=200))
def test_any_bytes_give_text_or_a_reason(start, rest):
    source = decode(start + rest)
    assert b"\r" not in source.text.encode()
    assert source.usable or source.findings


EXERCISES = {
    name: Summary(name, {}, names, tuple(names))
    for name, names in {
        "som": {"som": ()},
        "som-van-cijfers": {"cijfers": ("digits",), "som": ()},
        "oef1": {"een": ()},
        "oef10": {"tien": ()},
    }.items()
}


@pytest.mark.parametrize(
    ("hints", "source", "candidates"),
    [
        (["Som (1)", "oef1"], "", ["som"]),
        (["SomVanCijfers_zoë"], "", ["som-van-cijfers"]),
        (["poging", "Oef 10"], "", ["oef10"]),
        (["sommen"], "", []),
        (["oef1_oef10"], "def tien(): pass", ["oef10"]),
        (["x"], "def digits(n): pass", ["som-van-cijfers"]),
        (["x"], "def som(n): pass", ["som"]),
        (["x"], "def een(): pass\ndef tien(): pass", ["oef1", "oef10"]),
    ],
)
def test_which_exercise_a_file_is_for(hints, source, candidates):
    assert identify(hints, source.encode(), EXERCISES) == candidates
