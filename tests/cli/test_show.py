from browser import PHONE, browser, open_page, scrolls_sideways  # noqa: F401
from harness import run, write

EXERCISE = """
format: 1
title: De som
functions:
  som:
    cases: |
      >>> som(1, 2)
      3
    hidden: |
      >>> som(4711, 0)
      4711
"""
STATEMENT = """
# De som

Bereken $a_1 + a_2$ voor $5 of $6. H<sub>2</sub>O <script>alert(1)</script> \x1b[2J

$$\\frac{a}{2}$$

![eigen](plaatje.svg) ![buiten](../buiten.svg) ![ver](https://example.invalid/a.png)

| a |
|--:|
| 1 |
"""
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="9"/>'


def exercise(folder):
    files = {"som/exercise.yaml": EXERCISE + "statement: s.md\n", "som/s.md": STATEMENT}
    return write(folder, files | {"som/plaatje.svg": PICTURE, "buiten.svg": PICTURE}) / "som"


def test_math_is_readable_in_a_terminal(tmp_path):
    text = run("show", exercise(tmp_path)).stdout
    assert "Bereken a₁ + a₂ voor $5 of $6." in text and "a/2" in text
    assert text.count("De som") == 1 and "\x1b" not in text


def test_the_page_stands_alone(tmp_path, open_page):  # noqa: F811
    assert run("show", exercise(tmp_path), "-o", tmp_path / "som.html").returncode == 0
    page = open_page(tmp_path / "som.html", viewport=PHONE)
    counts = {tag: page.locator(tag).count() for tag in ("math", "mfrac", "sub", "img", "a", "script")}
    assert counts == {"math": 2, "mfrac": 1, "sub": 1, "img": 1, "a": 2, "script": 0}
    assert page.evaluate("document.images[0].naturalWidth") == 900 and not scrolls_sideways(page)


def test_without_a_statement_come_the_shown_cases(tmp_path):
    text = run("show", write(tmp_path, {"exercise.yaml": EXERCISE}), "--lang", "en").stdout
    assert "no statement" in text and ">>> som(1, 2)\n 3" in text and "4711" not in text


def test_a_solution_is_not_overwritten(tmp_path):
    done = run("show", "ducci", "-o", "ducci.py", cwd=write(tmp_path, {"ducci.py": "mine"}))
    assert done.returncode == 2 and (tmp_path / "ducci.py").read_text() == "mine"
