from datetime import datetime

import pytest

from grader.lms.dates import read_date


def summary(download):
    return {s.id: (s.name, [file.name for file in s.files]) for s in download.students}


@pytest.mark.parametrize("wrapper", ["", "taak 1/"])
@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle(either, wrapper, joint):
    download = either([f"{wrapper}Zoë De Smet_{id}_assignsubmission_file{joint}oef_1.py" for id in (47, 48)])
    assert download.platform == "moodle"
    assert summary(download) == {id: ("Zoë De Smet", ["oef_1.py"]) for id in ("47", "48")}
    assert download.students[0].feedback_folder.rstrip("_") == "Zoë De Smet_47_assignsubmission_file"


def test_moodle_with_typed_text_and_a_file_added_by_hand(either):
    download = either(
        ["t/An_1_assignsubmission_onlinetext/onlinetext.html", "t/Jo_2_assignsubmission_file/a.py", "t/2.py"]
    )
    assert summary(download) == {"1": ("An", []), "2": ("Jo", ["a.py"]), "2-2": ("2", ["2.py"])}
    an = download.students[1]
    assert (an.absent.key, an.remarks[0].key) == ("lms.no-python", "lms.typed-in")


def test_a_download_that_lies_in_a_folder(either, zipped):
    download = either({"taak.zip": zipped({f"An_{id}_assignsubmission_file/a.py": id for id in "12"})})
    assert [(s.id, s.files[0].read()) for s in download.students] == [("1", b"1"), ("2", b"2")]


def test_a_student_cannot_pose_as_another(either):
    download = either(["7-1 - An - Oct 9, 2025 926 PM/Jo_2_assignsubmission_file/a.py"])
    assert summary(download) == {"7": ("An", ["a.py"])}


def test_canvas(either):
    download = either(
        [
            "desmetzoë_5012_880341_ducci-2.py",
            "desmetzoë_5012_880342_helper-1.py",
            "peeters_jan_LATE_5013_880377_oef-1.py",
            "peeters_jan_LATE_5013_880378_oef-2.py",
            "LATE_anon_k3Xq9_880350_1_2_a.py-1.txt",
            "maes_5014_text.html",
            "claes_5015_99_ducci.py",
            "claes_5015_100_ducci-1.py",
        ]
    )
    assert summary(download) == {
        "5012": ("desmetzoë", ["ducci.py", "helper.py"]),
        "5013": ("peeters_jan", ["oef-1.py", "oef-2.py"]),
        "k3Xq9": ("k3Xq9", ["1_2_a.py"]),
        "5014": ("maes", []),
        "5015": ("claes", ["ducci.py"]),
    }
    claes = download.students[0]
    assert (claes.files[0].path, claes.earlier[0].path) == ("claes_5015_100_ducci-1.py", "claes_5015_99_ducci.py")
    assert [s.id for s in download.students if any(r.key == "lms.late" for r in s.remarks)] == ["k3Xq9", "5013"]


@pytest.mark.parametrize("joint", ["/", " - "])
def test_brightspace(either, joint):
    folders = [f"20417-6310 - Zoë De Smet - Maes - {date}" for date in ("Oct 9, 2025 926 PM", "Oct 10, 2025 1022 AM")]
    download = either(["index.html", *(f"{folder}{joint}a - b.py" for folder in folders)])
    (zoe,) = download.students
    assert summary(download) == {"20417": ("Zoë De Smet - Maes", ["a - b.py"])}
    assert (zoe.attempts, zoe.feedback_folder, zoe.files[0].date) == (2, folders[1], datetime(2025, 10, 10, 10, 22))
    assert [file.date.day for file in zoe.earlier] == [9]
    assert (download.skipped, download.clutter) == ((), {"index.html": 1})


def test_attempts_without_a_readable_date_are_not_guessed_at(either):
    an, jo = either(["1-9 - An - gisteren/a.py", "2-9 - Jo - gisteren/a.py", "2-9 - Jo - vandaag/a.py"]).students
    assert (len(an.files), an.remarks[0].key) == (1, "lms.date-unreadable")
    assert (jo.files, jo.absent.key, len(jo.skipped)) == ((), "lms.attempts-undated", 2)


@pytest.mark.parametrize(
    "text",
    [
        *("Oct 9, 2025 926 PM", "October 9, 2025 9:26 p.m.", "9 oktober 2025 2126"),
        *("9 okt. 2025 21:26", "9 oktober, 2025 21_26", "donderdag 9 okt 2025 om 21.26 uur", "2025-10-09 21u26"),
        *("9-10-2025 2126", "okt 9, 2025 2126", "Oct 9, 2025 926\u202fPM"),
    ],
)
def test_dates(text):
    assert read_date(text) == datetime(2025, 10, 9, 21, 26)


@pytest.mark.parametrize("text", ["2025-10-09 21:26:00 +0200", "2025-10-09 19:26 UTC", "9/10/2025 21:26 GMT+2"])
def test_a_date_keeps_its_zone(text):
    assert read_date(text) == datetime.fromisoformat("2025-10-09 19:26Z")


def test_midnight_and_noon():
    assert [read_date(f"Mar 1, 2025 1205 {half}").hour for half in ("AM", "PM")] == [0, 12]


@pytest.mark.parametrize("word", ["attempt", "poging"])
def test_blackboard(either, word):
    old, new = (f"Taak_1_z_smet@example.org_{word}_2025-10-{day}-21-26-05" for day in ("09", "10"))
    info = "Naam: Zoë (Zo) De Smet (z_smet@example.org)\r\n\r\nBestanden:\r\n"
    info += f"\tOorspronkelijke bestandsnaam: één.py\r\n\tBestandsnaam: {new}_c3a9.py\r\n"
    files = {f"{old}_a.py": "", f"{new}_c3a9.py": "", f"{new}.txt": info}
    download = either({**files, f"Taak_1_r_02_{word}_2025-10-09-21-26-05.txt": ""})
    assert summary(download) == {"z_smet@example.org": ("Zoë (Zo) De Smet", ["één.py"]), "r_02": ("r_02", [])}
    assert (download.assignment, download.students[1].attempts) == ("Taak_1", 2)
    assert [[remark.key for remark in s.remarks] for s in download.students] == [["lms.without-files"], []]


def test_blackboard_without_text_files(either):
    download = either([f"Taak_1_{user}_attempt_2025-10-09-21-26-05_a.py" for user in ("r01", "r02", "de_smet")])
    assert set(summary(download)) == {"r01", "r02", "de_smet"}


def test_dodona_with_info(either):
    info = """filename,id,username,full_name,email,status,submission_id,name_nl,created_at
rij/Zoë De Smet/99.py,7,zds,Zoë De Smet,z@example.org,wrong,99,Ducci,2025-10-09 21:26:05 +0200
rij/Zoë De Smet/100.py,7,zds,Zoë De Smet,z@example.org,correct,100,Ducci,2025-10-10 08:00:00 +0200
polka/Zoë De Smet/98.py,7,zds,Zoë De Smet,z@example.org,wrong,98,Polka,2025-10-08 08:00:00 +0200
rij/Zoë De Smet-1.py,8,zds2,Zoë De Smet,z2@example.org,,,Ducci,
"""
    files = {line.split(",")[0]: "" if "-1" in line[:20] else "x" for line in info.splitlines()[1:]}
    zoe, namesake = either({**files, "info.csv": info}).students
    assert [(f.name, f.path[-6:], f.folders[1]) for f in zoe.files] == [
        ("polka.py", "/98.py", "Polka"),
        ("rij.py", "100.py", "Ducci"),
    ]
    assert (zoe.id, zoe.email, len(zoe.earlier)) == ("7", "z@example.org", 1)
    assert (namesake.id, namesake.files, namesake.attempts, namesake.absent.key) == ("8", (), 0, "lms.no-submission")


@pytest.mark.parametrize("form", ["ducci/{}", "{}/ducci", "reeks-1/ducci/{}", "{}/reeks-1/ducci"])
@pytest.mark.parametrize("endings", [[".py"], ["/999.py", "/1000.py"]])
def test_dodona_without_info(read, form, endings):
    files = {form.format("Zoë De Smet") + ending: ending for ending in endings}
    download = read({**files, form.format("Zoë De Smet-1") + ".py": ""})
    assert summary(download) == {"Zoë De Smet": ("Zoë De Smet", ["ducci.py"]), "Zoë De Smet-1": ("Zoë De Smet", [])}
    assert (download.platform, download.students[0].files[0].read()) == ("dodona", endings[-1].encode())


def test_an_empty_file_outside_dodona_is_a_submission(either):
    assert all(student.files for student in either({"klas/An Maes.py": "", "klas/Jo Claes.py": "x"}).students)


@pytest.mark.parametrize("form", ["som-van-cijfers/{}.py", "{}/som-van-cijfers.py"])
def test_dodona_with_an_exercise_that_has_another_name_here(read, form):
    an, jo = read({form.format("An Maes"): "", form.format("Jo Claes"): "x"}).students
    assert (an.absent.key, len(jo.files)) == ("lms.no-submission", 1)


def test_an_empty_file_is_a_submission_where_dodona_would_have_written_more_of_them(either):
    an, _ = either({"An Maes/ducci.py": "", "Jo Claes/ducci.py": "x", "Jo Claes/polka.py": "x"}).students
    assert [file.name for file in an.files] == ["ducci.py"]


def test_files_that_students_numbered_are_no_attempts(either):
    download = either([f"{name}/taak/{number}.py" for name in ("An Maes", "Jo Claes") for number in (1, 2)])
    assert summary(download) == {name: (name, ["1.py", "2.py"]) for name in ("An Maes", "Jo Claes")}


def test_one_moodle_number_under_two_names_is_two_students(either):
    download = either(["a/An_11_assignsubmission_file/a.py", "b/Groep 3_11_assignsubmission_file/b.py"])
    assert summary(download) == {"11": ("An", ["a.py"]), "11-2": ("Groep 3", ["b.py"])}


def test_canvas_adds_a_uuid_once_its_counters_are_used_up(read):
    uuid = "3f2b8c1e-9a4d-4e6f-8b7a-1c2d3e4f5a6b"
    download = read([f"maes_5_81_ducci-{uuid}.py", f"maes_5_82_helper-{uuid}.py", "nys_6_83_ducci.py"])
    assert summary(download)["5"] == ("maes", ["ducci.py", "helper.py"])


def test_a_student_cannot_hand_in_an_index_with_a_date_of_their_own(read):
    files = {f"An_1_assignsubmission_file/{name}": "{}" for name in ("grader-export.json", "a.py")}
    assert read(files).platform == "moodle"
