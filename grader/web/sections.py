"""The folders that add to the site. Each has an `apps.py`, and brings any of these, which are found by their names:

models, migrations   as in any Django app
urls.py              `urlpatterns`, each made by `routes.route`
jobs.py              kinds of job, each marked with `queue.handler`
demo.py              `populate()`, which adds to the invented class
templates/, static/  in a folder with the section's name
templates/NAME/slots/SLOT.html   included wherever a page calls `slots("SLOT")`
"""

import importlib
import importlib.util
from pathlib import Path
from types import ModuleType

HOME = Path(__file__).parent
NAMES = sorted(path.parent.name for path in HOME.glob("*/apps.py"))


def modules(name: str) -> list[ModuleType]:
    """The module of this name in each section that has one."""
    wanted = (f"grader.web.{section}.{name}" for section in NAMES)
    return [importlib.import_module(module) for module in wanted if importlib.util.find_spec(module)]
