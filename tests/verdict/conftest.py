import textwrap

import pytest


@pytest.fixture
def session_suite(suite_of):
    """The suite of one part, `f` or a class, whose cases are this session."""

    def build(session, reference=None, *, name="f", keys="", head=""):
        section = "classes" if name[0].isupper() else "functions"
        cases = textwrap.indent(textwrap.dedent(session).strip("\n"), " " * 6)
        keys = textwrap.indent(textwrap.dedent(keys), " " * 4)
        text = f"{head}\n{section}:\n  {name}:\n{keys}\n    cases: |\n{cases}\n"
        return suite_of(text, reference and textwrap.dedent(reference))

    return build


@pytest.fixture
def misjudged(graded):
    """The sources that do not get their verdict."""

    def run(suite, right=(), wrong=()):
        wanted = [(source, "passed") for source in right] + [(source, "failed") for source in wrong]
        return [source for source, status in wanted if graded(suite, source).status != status]

    return run
