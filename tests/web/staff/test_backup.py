"""Backups, and the sites that earlier releases stored."""

import json
import stat
import zipfile

import pytest
import stored_site
from harness import ROOT
from sites import Site

STORED = sorted((ROOT / "tests" / "stored").glob("site-*"))


def tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "grader-backup.json"}


def check(site, folder):
    assert "Oefen-LMS" in stored_site.check(site.start(), json.loads((folder / "shown.json").read_text("utf-8")))


def test_a_running_site_is_restored_whole(own_site, tmp_path):
    stored_site.fill(own_site.start())
    backup, again = tmp_path / "backup.zip", tmp_path / "again.zip"
    assert "5 people and 6 submissions" in own_site.command("backup", backup).stdout
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert "already has people" in own_site.command("restore", backup).stderr
    assert "is no backup" in own_site.command("backup", "course.yaml").stderr
    own_site.stop()
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
    with Site(tmp_path / "elsewhere", files={}) as restored:
        assert "is damaged" in restored.command("restore", tmp_path / "cut.zip").stderr
        done = restored.command("restore", backup)
        assert done.returncode == 0, done.stderr
        restored.command("backup", again)
        assert tables(again) == tables(backup)


@pytest.mark.any_database
def test_a_backup_of_no_site_is_refused(own_site):
    assert "There is no site" in own_site.command("backup", "backup.zip").stderr
    assert not own_site.data.exists()


def test_there_is_a_stored_site():
    assert STORED


@pytest.mark.any_database
@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_stored_database_opens(folder, tmp_path):
    zipfile.ZipFile(folder / "site.zip").extractall(tmp_path)
    with Site(tmp_path, "", files={}) as site:
        check(site, folder)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: folder.name)
def test_a_stored_backup_is_restored(folder, tmp_path):
    with Site(tmp_path, files={}) as site:
        done = site.command("restore", folder / "backup.zip")
        assert done.returncode == 0, done.stderr
        check(site, folder)
