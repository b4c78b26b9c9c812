"""The zip of reports that Moodle and Brightspace hand back to the students."""

import re
import stat
import zipfile
from collections.abc import Iterable
from typing import IO

from grader.lms.types import Download, Student


def takes_feedback(download: Download) -> bool:
    return any(student.feedback_folder for student in download.students)


def write_feedback(stream: IO[bytes], reports: Iterable[tuple[Student, str, bytes]]) -> int:
    """Write each (student, file name, content) as it comes, and say how many there were.

    The same reports in the same order give the same bytes. A student without a `feedback_folder` is passed over.
    """
    taken: set[str] = set()
    with zipfile.ZipFile(stream, "w") as archive:
        for student, name, content in reports:
            if not student.feedback_folder:
                continue
            # Moodle skips a name that starts with a dot or a tilde.
            folder, name = _harmless(student.feedback_folder), _harmless(name)
            path, copy = f"{folder}/{name}", 1
            while path.casefold() in taken:
                copy += 1
                path = f"{folder}/{copy}-{name}"
            taken.add(path.casefold())
            entry = zipfile.ZipInfo(path)
            entry.create_system = 3
            entry.external_attr = (stat.S_IFREG | 0o644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return len(taken)


def _harmless(name: str) -> str:
    return re.sub(r"[/\\\x00-\x1f]", "-", name).lstrip(".~") or "feedback"
