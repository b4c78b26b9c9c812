"""The sandbox as the site needs it."""

from django.conf import settings

from grader.model.errors import Refusal
from grader.sandbox import Sandbox


def sandbox(*, allow_limited: bool) -> Sandbox:
    """One that cannot read the course or the data folder, even where they lie among Python's libraries."""
    made = Sandbox(hide=(settings.DATA_FOLDER, settings.COURSE_FILE, settings.COURSE_FILE.parent / "exercises"))
    if made.isolation != "full" and not allow_limited:
        made.close()
        raise Refusal("serve.limited-isolation")
    return made
