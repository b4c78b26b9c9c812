from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.report import formulas


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"Z_{n+1} = 2^n - 1", "Zₙ₊₁ = 2ⁿ \u2212 1"),
        (r"\frac{a+b}{2} \leq \sqrt{x}", "(a + b)/2 ≤ √x"),
        (r"\pi r^2", "πr²"),
        (r"x^{y}, -1", "x^y, \u22121"),
        (r"x^", "x^"),
    ],
)
def test_readable(latex, text):
    assert formulas.readable(latex) == text


PIECES = [r"\text{<script>}", r"\href{javascript:x}{y}", r"\frac", r"\unicode{1b}", "{", "}", "^", "_", "<", "&", "x"]


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_any_latex_gives_only_math(latex):
    assert formulas.readable(latex).isprintable()
    for node in ElementTree.fromstring(formulas.mathml(latex, block=False)).iter():
        assert node.tag.rpartition("}")[2].startswith(("m", "code")) and "href" not in node.attrib
