import csv
import io
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.batch import upload
from grader.batch.history import History
from grader.batch.request import Request
from grader.batch.roster import Roster
from grader.course.marks import mark
from grader.course.types import Assignment, Attempt
from grader.lms.gradebook import read_gradebook
from grader.lms.types import Download, Student
from grader.model.errors import Refusal
from grader.model.suite import Suite
from grader.report.message import Message
from grader.report.overview_data import Overview, Row

# In a sheet, § is the cell that gets the grade.
MOODLE = """Identifier,Full name,Email address,Grade,Maximum grade,Grade can be changed,Notes
Participant 47,Zoë De Smet,zoe@example.org,§,20.00,Yes,"Goed, maar
""kort"" toch"
Participant 48,Jan Peeters,jan@example.org,3.00,20.00,Yes,
"""
MOODLE_NL = """Identificatie,"Volledige naam",Cijfer,"Maximaal cijfer","Het cijfer kan gewijzigd worden"
Deelnemer47,"Zoë De Smet",§,"20,00",Ja"""
CANVAS = """Student,ID,SIS Login ID,Section,Taak 1 (7301),Taken Current Score (2025),Final Score
,,,,Manual Posting,,
    Points Possible,,,,20.00,(read only),(read only)
"De Smet, Zoë",47,zds,A,§,50.00,50.00
"Peeters, Jan",48,jp,A,EX,,
"""
BRIGHTSPACE = """\
OrgDefinedId,Last Name,First Name,Taak 1 Points Grade <Numeric MaxPoints:20 Weight:5>,End-of-Line Indicator
#02201234,De Smet,Zoë,§,#
"""
BLACKBOARD = """"Last Name"\t"First Name"\t"Username"\t\
"Total [Total Pts: up to 20 Score] |1"\t"Taak 1 [Total Pts: 20 Score] |409100"
"De Smet"\t"Zoë"\t"zds"\t""\t§
"""
ZOE = Student("47", "Zoë De Smet", lms_id="47", username="zds")


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradebook") / "cijfers.csv"

    def run(sheet, students=(ZOE,), platform=None, share=0.625, column=None, maximum=None, titles=(), exercises=None):
        path.write_bytes(sheet.replace("§", "").encode() if isinstance(sheet, str) else sheet)
        gradebook = read_gradebook(path)
        suites = {name: Suite(name, {"nl": title}, ()) for name, title in (exercises or {"oef": ""}).items()}
        assignment = Assignment("", dict.fromkeys(suites, 1))
        attempts = [Attempt("1", name, share) for name in suites]
        rows = [Row(s.id, s.name, {}, mark(assignment, attempts * s.attempts), Message("")) for s in students]
        request, history = Request(path, gradebook_column=column, gradebook_max=maximum), History()
        roster = Roster(Download(platform or gradebook.headings.platform, tuple(students)), gradebook)
        targets = upload.choose_targets(request, gradebook, suites, list(titles), history)
        filler = upload.Filler(
            request, gradebook, roster, history, Overview("", assignment, suites, rows, [], [], False), {}
        )
        with mock.patch.object(upload, "worded", lambda reason, _: reason.key):
            content, told = filler.fill(targets)
        return SimpleNamespace(
            content=content["gradebook.csv"], written=told.columns[0].written, students=told.students, rows=told.rows
        )

    return run


def problems(listed):
    return [(name, key[4:]) for name, key in listed]


@pytest.mark.parametrize(
    ("encoding", "bom", "line_end"),
    [
        ("utf-8", "", "\n"),
        ("utf-8", "\ufeff", "\r\n"),
        ("cp1252", "", "\r"),
        ("utf-16-le", "\ufeff", "\r\n"),
        ("utf-16-be", "\ufeff", "\n"),
    ],
)
@pytest.mark.parametrize(
    ("sheet", "grade"),
    [
        (MOODLE, "12.50"),
        (MOODLE_NL, '"12,50"'),
        ("sep=;\n" + MOODLE_NL.replace(",", ";").replace('"20;00"', "20"), "12,50"),
        (CANVAS, "12.50"),
        (BLACKBOARD, '"12.50"'),
    ],
    ids=["moodle", "moodle-nl", "excel", "canvas", "blackboard"],
)
def test_only_the_grade_changes(run, sheet, grade, encoding, bom, line_end):
    before, after = ((bom + sheet).replace("§", cell).replace("\n", line_end).encode(encoding) for cell in ("", grade))
    filled = run(before)
    assert (filled.content, filled.written, filled.students) == (after, 1, [])


@pytest.mark.parametrize(("share", "grade"), [(0.99999, "19.99"), (1, "20.00"), (0, "0.00")])
def test_only_passed_work_shows_the_maximum(run, share, grade):
    assert run(MOODLE, share=share).content.decode() == MOODLE.replace("§", grade)


def test_without_a_grade_the_cell_stays(run):
    filled = run(MOODLE, [Student("48", "Jan Peeters", lms_id="48", attempts=0), Student("9", "An", lms_id="9")])
    assert filled.content.decode() == MOODLE.replace("§", "")
    assert problems(filled.rows) == [(name, "row-without-submission") for name in ("Zoë De Smet", "Jan Peeters")]
    assert problems(filled.students) == [("An", "no-row")]


@pytest.mark.parametrize("name", ["zoe_de_smet", "De Smet Zoë", "ZOE@example.org"])
def test_a_plain_name_finds_its_row(run, name):
    assert run(MOODLE, [Student(name, name)], "plain").content.decode() == MOODLE.replace("§", "12.50")


@pytest.mark.parametrize("name", ["zoe", "De Smet", "Zoë De Smedt", "47"])
def test_a_near_name_does_not(run, name):
    assert problems(run(MOODLE, [Student(name, name)], "plain").students) == [(name, "no-row")]


@pytest.mark.parametrize(
    ("sheet", "students", "key"),
    [
        (BRIGHTSPACE + "#2,De Smet,Zoë,,#\n", [ZOE], "several-rows"),
        (BRIGHTSPACE, [ZOE, Student("9", ZOE.name, lms_id="9", attempts=0)], "row-shared"),
        (MOODLE, [Student("47", "Groep 3", lms_id="47")], "other-name"),
        (MOODLE_NL.replace("Ja", "Nee"), [ZOE], "row-locked"),
        (CANVAS.replace("§", "EX"), [ZOE], "row-exempt"),
        (CANVAS.replace(",A,§", ",A,B,§"), [ZOE], "row-too-long"),
        (CANVAS, [Student("9", "desmetzoë", lms_id="9")], "no-row"),
    ],
)
def test_in_doubt_nothing_is_written(run, sheet, students, key):
    filled = run(sheet, students)
    assert (filled.written, [reason for _, reason in problems(filled.students)]) == (0, [key])
    assert "12.50" not in filled.content.decode()


def test_a_moodle_group_gets_its_grade_member_by_member(run):
    sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,An,G 3,§,20\nParticipant 2,Jo,G 3,§,20\n"
    sheet += "Participant 88,Els,G 4,,20\n"
    assert run(sheet, [Student("88", "G 3", lms_id="88")]).content.decode() == sheet.replace("§", "12.50")


TWO = "Student,ID,Section,Ducci (1),Polka (2)\nPoints Possible,,,10,20\nZoë,47,A,,§\n"
BARE = "Username,Taak Points Grade,End-of-Line Indicator\n#zds,§,#\n"


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (TWO, {"column": "polka"}),
        (TWO, {"column": "Polka (2)", "titles": ["ducci"]}),
        (TWO, {"titles": ["polka"]}),
        (BARE, {"maximum": 20}),
    ],
)
def test_choosing_the_column_and_maximum(run, sheet, options):
    assert run(sheet, **options).content.decode() == sheet.replace("§", "12.50")


def test_a_short_row_is_lengthened(run):
    assert run(TWO.replace("A,,§", "A"), column="Polka").content.decode() == TWO.replace("§", "12.50")


@pytest.mark.parametrize(
    ("sheet", "options", "key"),
    [
        (TWO, {}, "several-columns"),
        (TWO, {"titles": ["ducci", "polka"]}, "several-columns"),
        (TWO, {"column": "ID"}, "no-such-column"),
        (BARE, {}, "no-maximum"),
        (BARE, {"maximum": float("nan")}, "bad-maximum"),
        (CANVAS.replace("20.00", "1.000"), {}, "no-maximum"),
        (CANVAS, {"maximum": 10}, "other-maximum"),
        (MOODLE.replace("3.00,20", "3.00,10"), {}, "several-maxima"),
        (MOODLE.replace("Maximum grade", "Scale"), {}, "not-points"),
        (BLACKBOARD.replace(": 20 Score", ": 20 Percentage"), {}, "not-points"),
        (MOODLE + '"open', {}, "quote"),
        (MOODLE.splitlines()[0], {}, "empty"),
        ("naam,punt\nan,3\n", {}, "unknown"),
        (b"PK\3\4", {}, "not-csv"),
    ],
)
def test_refusals(run, sheet, options, key):
    with pytest.raises(Refusal, match=f"lms.(gradebook|sheet)-{key}"):
        run(sheet, **options)


@given(
    st.lists(st.text(',;\t"\r\n é=1'), min_size=2, max_size=2),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_the_result_is_what_a_csv_writer_would_write(run, notes, separator, quoting, encoding):
    def sheet(grade):
        text = io.StringIO()
        header = ["Identificatie", "Status", "Cijfer", "Maximaal cijfer", "Nota"]
        rows = [header, ["Deelnemer47", notes[0], grade, "20,00", notes[1]], ["Deelnemer4", notes[1], "", "20,00", ""]]
        csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
        return text.getvalue().encode(encoding)

    assert run(sheet("")).content == sheet("12,50")


@given(
    st.sampled_from([MOODLE, MOODLE_NL, CANVAS, BLACKBOARD]),
    st.lists(
        st.tuples(st.integers(0, 300), st.integers(0, 9), st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n"])),
        max_size=4,
    ),
)
def test_a_damaged_sheet_is_refused_or_kept(run, sheet, changes):
    content = bytearray(sheet.replace("§", "").encode())
    for start, length, replacement in changes:
        content[start : start + length] = replacement
    try:
        filled = run(bytes(content), [Student("0", "Niemand", attempts=0)])
        assert run(bytes(content)).written <= 1
    except Refusal as refusal:
        assert refusal.key.startswith(("lms.gradebook-", "lms.sheet-"))
    else:
        assert filled.content == content


def test_a_sheet_that_a_spreadsheet_has_rearranged(run):
    sheet = "Taak (1),Section,ID,Student\n20.0,,,Points Possible\n§,A,47.0,Zoë\n"
    assert run(sheet).content.decode() == sheet.replace("§", "12.50")


def test_a_column_for_each_exercise_has_its_own_maximum(run):
    sheet = "Student;ID;Section;Polka Dot (2);Toets (3);ducci (1)\r\nPoints Possible;;;8;4;20\r\nZoë;47;A"
    content, exercises = sheet.encode("utf-16"), {"ducci": "", "polka": "Polka Dot", "hanoi": ""}
    assert run(content, exercises=exercises).content == (sheet + ";5,00;;12,50").encode("utf-16")
    assert run(content, exercises=exercises, titles=["Toets"]).content == (sheet + ";;2,50").encode("utf-16")
    with pytest.raises(Refusal, match="several-columns"):
        run(content, exercises={"ducci": "", "kopie": "Ducci"})


def test_a_brightspace_file_holds_only_what_its_import_takes(run):
    sheet = BRIGHTSPACE.replace(",End", ",Taken Subtotal Numerator,Toets Points Grade <Numeric MaxPoints:5>,End")
    assert run(sheet.replace("§,", "§,3,4,"), column="Taak 1").content.decode() == (
        "OrgDefinedId,Taak 1 Points Grade,Toets Points Grade,End-of-Line Indicator\n#02201234,12.50,4,#\n"
    )


def test_groups_whose_names_differ_only_in_a_sign_are_told_apart(run):
    sheet = "Identifier,Full name,Group,Grade,Maximum grade\nParticipant 1,An,G 1.1,§,20\nParticipant 2,Jo,G 11,,20\n"
    assert run(sheet, [Student("2", "G 1.1", lms_id="2")]).content.decode() == sheet.replace("§", "12.50")
