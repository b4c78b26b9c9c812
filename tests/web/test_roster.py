"""A roster as spreadsheets save it, and `grader people add`."""

import csv
import io

import pytest
from harness import write
from sites import Client

from grader.model.errors import Refusal
from grader.report.wording import phrase
from grader.web.models import Member
from grader.web.roster import RosterRow, read_roster

CLEAN = 'id,name,role,group\n007,Zoë De Smet,,A\nr2,"Vries, Daan de",teacher,\n'
ROWS = [RosterRow("007", "Zoë De Smet", None, "A"), RosterRow("r2", "Vries, Daan de", "teacher", "")]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("cp1252"),
        CLEAN.replace("ë", "e\u0308").replace("Zoe\u0308 ", "Zoe\u0308\xa0").encode(),
        "id\tname\trole\tgroup\n007\tZoë De Smet\t\tA\nr2\tVries, Daan de\tteacher\n".encode("utf-16"),
        "sep=;\nKlaslijst;;\n\nGroep;Naam;x;ID;Rol\nA; Zoë De Smet ;z;007;\n;;\n;Vries, Daan de;;r2;Docent\n".encode(),
        (CLEAN + CLEAN).encode(),
    ],
)
def test_each_way_to_save_it_gives_the_same_people(content):
    assert read_roster(content) == ROWS


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "needs a header"),
        ("nummer,voornaam\n1,Noor", "needs a header"),
        ("id,name\n", "no one under"),
        ("id,name,name\n1,a,b", "`name` is in the header twice"),
        ("id,name\n1,Noor\n,Daan", "line 3 of the roster, `id` is empty"),
        ("id,name\n1,Vries, Daan", "Line 2 of the roster has more cells"),
        ('id,name\n1,"Noor\n2,Daan\n', "Line 2 of the roster has a quote"),
        ("id,name\n1,Noor\n1,Daan", "Line 3 of the roster has the id `1` again"),
        ("id,name,role\n1,Noor,baas", "`baas` is no role"),
        ("id;name\n2,02E+11;Noor", "rounded the id"),
        ("id,name\n1," + "x" * 201, "longer than 200"),
        ("PK\x03\x04", "save the roster as CSV"),
    ],
    ids=lambda each: each[:30],
)
def test_a_faulty_one_names_the_cause(content, words):
    with pytest.raises(Refusal) as refused:
        read_roster(content.encode())
    assert words in phrase(refused.value.key, "en", **refused.value.fields).plain()


def test_adding_again_updates_and_keeps_the_first_links(site, tmp_path):
    def add(text):
        path = write(tmp_path, {"klas.csv": text.encode()}) / "klas.csv"
        done = site.command("people", "add", path, env={"PYTHONIOENCODING": "ascii"})
        assert done.stdout.startswith("id,name,role,link,token\n"), done.stderr
        return list(csv.DictReader(io.StringIO(done.stdout)))

    (first,) = add("id,name,role,group\nagain-1,Zoë,assistant,B\n")
    (second,) = add("id,name\nagain-1,=1+1 <b>\n")
    assert (first["name"], second["name"], second["role"]) == ("Zoë", "'=1+1 <b>", "assistant")
    assert Member.objects.get(identifier="again-1").group.name == "B"
    for row in (first, second):
        assert row["link"].startswith(site.url)
        assert "=1+1 &lt;b&gt;" in Client(site, **row).sign_in().get("/").text
        assert Client(site, **row).api("assignments").status == 200
