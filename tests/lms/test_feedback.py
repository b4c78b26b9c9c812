import io
import zipfile

from grader.lms.feedback import takes_feedback, write_feedback

FOLDER = "Zoë De Smet_47_assignsubmission_file"


def test_reports_go_into_the_folders_of_the_download(read):
    download = read([f"taak/{FOLDER}_ducci.py", "taak/per mail.py"])
    names = ["ducci.html", "ducci.html", "../x.html"]
    first, second = io.BytesIO(), io.BytesIO()
    for stream in (first, second):
        assert write_feedback(stream, ((s, name, b"<p>") for s in download.students for name in names)) == 3
    with zipfile.ZipFile(first) as archive:
        assert archive.namelist() == [f"{FOLDER}/{name}" for name in ("ducci.html", "2-ducci.html", "-x.html")]
        assert {(info.date_time[0], archive.read(info)) for info in archive.infolist()} == {(1980, b"<p>")}
    assert first.getvalue() == second.getvalue()
    assert takes_feedback(download)


def test_other_downloads_take_none(read):
    assert not takes_feedback(read(["maes_5012_880341_ducci.py"]))
