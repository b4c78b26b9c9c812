"""The demo's course.yaml, with deadlines around today."""

from datetime import date, timedelta
from pathlib import Path

from grader.model.errors import Refusal
from grader.web import data

_COURSE = """\
format: 1
title: {{nl: Programmeren 1, en: Programming 1}}
assignments:
  week1:
    title: {{nl: Eerste functies, en: First functions}}
    exercises: {{delers: 5, piramide: 5}}
    due: {week_ago} 22:00
    late: {{per_day: 10%, until: {days_ago} 22:00}}
  week2:
    title: {{nl: Lussen en reeksen, en: Loops and sequences}}
    exercises: {{cijfersom: 6, gemiddelde: 4, ducci: 10}}
    due: {soon} 22:00
    late: {{per_day: 10%}}
    counts: best
  toets:
    title: {{nl: Tussentijdse toets, en: Midterm test}}
    exercises: {{tijdstip: 10}}
    due: {tomorrow} 17:00
    feedback: on-release
  week3:
    title: {{nl: Klassen, en: Classes}}
    exercises: [spaarpot]
    opens: {soon} 09:00
"""
_DAYS = {"week_ago": -7, "days_ago": -4, "tomorrow": 1, "soon": 4}


def write_course(folder: Path) -> Path:
    """Inside the data folder, which must be new or an earlier demo's."""
    path = folder / "demo" / "course.yaml"
    if not path.exists():
        if data.read(folder, data.SECRET):
            raise Refusal("serve.demo-on-real-data", path=str(folder))
        with data.prepared(folder):
            path.parent.mkdir()
            days = {name: date.today() + timedelta(days=count) for name, count in _DAYS.items()}
            path.write_text(_COURSE.format(**days), "utf-8")
    return path
