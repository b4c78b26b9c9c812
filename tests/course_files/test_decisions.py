from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.course.types import Decision
from grader.course_files.decisions import DecisionsError, read_decisions, write_decisions
from grader.model.errors import Refusal
from grader.report.wording import phrase

ZONE = "Europe/Brussels"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("decisions") / "beslissingen.csv"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_decisions(path, ZONE)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "student,score,due\nZoë De Smet,7.5,2027-03-02 22:00\n",
        "sep=;\r\nBeslissingen week 1;;\r\n;;\r\nStudent ;Score;Uitstel\r\nZoë  De Smet;7,50;2/03/2027 22:00\r\n;;\r\n",
        "student;score;due\nZoë De Smet;7,50E+00;2/03/2027 22:00\n",
        "due;student;score;comment\r2-3-2027 22:00:00;Zoë De Smet;7,5\r",
        'student\tscore\tdue\n"Zoë De Smet"\t"7,5"\tdinsdag 2 maart 2027 22u00\n',
        "student,score,due\nZoë De Smet,7.5,3/2/2027 10:00 PM\nan,,2/17/2027\n",
    ],
)
def test_as_people_save_it(read, text, encoding):
    line = read(text.encode(encoding)).lines[0]
    assert (line.student, line.score, line.due) == ("Zoë De Smet", 7.5, datetime(2027, 3, 2, 22, tzinfo=ZoneInfo(ZONE)))


def test_a_date_alone_is_the_whole_day(read):
    assert read("student;due\nan;17/02/2027").lines[0].due == datetime(2027, 2, 17, 23, 59, 59, tzinfo=ZoneInfo(ZONE))


@pytest.mark.parametrize(
    ("row", "key"),
    [
        ("an,17/20,", "no-number"),
        ("an,-1,", "no-number"),
        ("an,1e999,", "no-number"),
        ("an,7,5,2027-02-17", "row-too-long"),
        (",7,", "no-student"),
        *[(f"an,,{date}", "no-date") for date in ("17-feb", "46435", "morgen", "2027-17-02", "31/02/2027", "22:00")],
        ("an,,02/03/2027", "two-dates"),
    ],
)
def test_a_faulty_row_is_named(read, row, key, monkeypatch):
    monkeypatch.setenv("GRADER_DEBUG", "1")
    with pytest.raises(DecisionsError) as caught:
        read(f"student,score,due\n\n{row}\n")
    assert [(line, reason.key) for line, reason in caught.value.problems] == [(3, f"course.{key}")]
    told = caught.value.worded("nl")
    assert "rij 3: " in phrase(told.key, "nl", **told.fields).plain()


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("naam,score", "header"),
        ("student,due,scroe", "heading"),
        ("student,due,score (/20)", "heading"),
        ("student,score,cijfer", "twice"),
    ],
)
def test_a_column_is_never_lost_to_its_heading(read, header, key):
    with pytest.raises(Refusal, match=f"decisions-{key}"):
        read(f"{header}\nan,5\n")


@given(st.text("'=+-@ a,;\"\né0", min_size=1).map(str.strip).filter(bool), st.floats(0, 100))
def test_what_is_written_is_read_back(read, comment, score):
    (line,) = read(write_decisions([("=an", Decision("ducci", score, comment))], {})).lines
    assert (line.student, line.exercise, line.comment) == ("=an", "ducci", comment)
    assert line.score == pytest.approx(score, abs=1e-9)
