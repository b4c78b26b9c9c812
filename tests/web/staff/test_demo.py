"""The demo's invented class gives each of staff's pages something to show."""

import re

import pytest
from classroom import exercise_path, marks, words
from sites import Client


@pytest.mark.any_database
def test_the_demo_shows_what_staff_can_do(own_site):
    own_site.env["DATABASE_URL"] = ""
    own_site.start("--demo", "--data", own_site.data)
    # Grading the other exercises would take most of the time.
    graded = "'delers', 'cijfersom', 'ducci'"
    others = f"SELECT 'verdict:' || id FROM web_storedsubmission WHERE exercise NOT IN ({graded})"
    own_site.rows(f"DELETE FROM web_queuedjob WHERE key IN ({others})")
    teacher = Client(own_site, link=re.search(r"Enter as a teacher: (\S+)", own_site.log)[1]).sign_in()

    def read(path):
        return words(teacher.get(path))

    own_site.settle()
    assert "Open het rapport" in read("/staff/assignments/week2/")
    assert re.search("Amira El Idrissi.{1,40}Daan de Vries", read("/staff/assignments/week2/similarity"))
    charts = read(exercise_path("week2", "cijfersom"))
    assert re.search(r"cijfersom\(987654321987654321987\) verborgen [^.]*Misschien oneerlijk", charts)
    assert "oudere versie" in charts
    assert "Opmerkingen aan iedereen met een fout" in read(exercise_path("week1", "delers"))
    assert marks(teacher, "week1")["s12"] == 5
    assert re.search(r"\d+ juist · \d+ nog niet juist · \d+ niet begonnen", read("/staff/"))
    assert "Poging gekozen" in read("/staff/log")
    assert "2 studenten hebben punten" in read("/staff/assignments/week1/upload/")
    assert "Traceback" not in own_site.log
