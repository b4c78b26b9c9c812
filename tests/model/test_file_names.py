import pytest

from grader.authoring.new import create
from grader.dodona.naming import folder_names
from grader.lms.spelling import safe_name
from grader.model.errors import Refusal


@pytest.mark.parametrize("name", ["CON", "nul.txt", "aux .tar.gz", "Lpt1", "com²"])
def test_no_command_makes_a_file_that_windows_takes_for_a_device(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert safe_name(name) == folder_names([name])[0] == f"_{name}"
    with pytest.raises(Refusal) as refused:
        create(name, "function")
    assert refused.value.key == "authoring.reserved-name"


@pytest.mark.parametrize("name", ["Conny", "nulpunt.py", "com10", "de.con"])
def test_a_name_that_only_resembles_a_device_stays(name):
    assert safe_name(name) == folder_names([name])[0] == name
