"""What the instructor should know about a run as a whole, in the terminal and in the overview."""

from grader.batch.preparation import Prepared
from grader.batch.remarks import worded
from grader.lms.types import Download
from grader.model.base import Language
from grader.report.message import Message
from grader.report.overview_data import FileNote, Overview, Upload
from grader.report.wording import phrase


def loose_notes(download: Download, language: Language) -> list[FileNote]:
    """On the files that are nobody's."""
    notes = [FileNote(item.path, worded(item.reason, language), item.refused) for item in download.skipped]
    if download.clutter:
        notes.append(FileNote("", phrase("lms.clutter", language, kinds=download.clutter)))
    return notes


def alerts(prepared: Prepared, overview: Overview, language: Language) -> list[Message]:
    found = [worded(remark, language) for remark in prepared.remarks]
    if prepared.is_guessed and len(overview.suites) > 1:
        present = [row for row in overview.rows if any(cell.report for cell in row.cells.values())]
        rare = [name for name in overview.suites if 2 * sum(name in row.cells for row in present) < len(present)]
        found += [phrase("batch.rare", language, exercises=rare)] if rare else []
    if any(row.mark.undated for row in overview.rows):
        needs_worksheet = prepared.download.platform == "moodle" and not prepared.gradebook
        found.append(phrase("batch.undated", language, needs_worksheet=needs_worksheet))
    flagged = {id for id, each in prepared.roster.students.items() if each.is_called_late}
    if late := [row.label for row in overview.rows if row.mark.undated and row.id in flagged]:
        found.append(phrase("batch.platform-late", language, names=late))
    if overview.feedback and prepared.download.platform == "moodle":
        students = [student for student in prepared.download.students if student.files]
        if unreached := [student.name for student in students if not student.feedback_folder]:
            found.append(phrase("batch.feedback-unreached", language, names=unreached[:20]))
    if prepared.assignment.feedback == "on-release":
        found.append(phrase("batch.on-release", language))
    return found


def for_uploading(prepared: Prepared, overview: Overview, upload: Upload, language: Language) -> list[Message]:
    assert prepared.gradebook
    if prepared.gradebook.headings.platform != "moodle":
        return []
    # The box is named in the language of the teacher's Moodle, which need not be that of the reports.
    dutch = any(target.column.heading.casefold() != "grade" for target in prepared.targets)
    sheet = prepared.gradebook.sheet
    steps = [phrase("batch.moodle-worksheet", language, dutch=dutch, has_feedback=overview.feedback)]
    if upload.apart:
        steps.append(phrase("batch.moodle-apart", language, names=upload.apart[:20], more=len(upload.apart[20:])))
    if sheet.separator != "," or sheet.encoding != "utf-8":
        steps.append(
            phrase("batch.moodle-resaved", language, separator=sheet.separator, encoding=sheet.encoding.upper())
        )
    return steps + [phrase("batch.moodle-feedback", language, dutch=dutch)] * overview.feedback
