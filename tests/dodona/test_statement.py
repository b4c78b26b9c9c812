import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.dodona.statement import from_html, from_markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<html><head><title>t</title></head>\n <body><h3>Opgave</h3></body></html>", "### Opgave"),
        ("<p>Neem $$a_1 &lt;\n b$$ en <samp>f_1</samp>, voor $5.</p>", "Neem $a_1 < b$ en `f_1`, voor \\$5."),
        ("<pre><code><span>&gt;&gt;&gt; </span>f()\n  $$x$$</code></pre>", "```python\n>>> f()\n  $$x$$\n```"),
        ('<iframe src="https://example.org/v"></iframe><script>x()</script>', "<https://example.org/v>"),
    ],
)
def test_html(html, markdown):
    assert from_html(html) == markdown + "\n"


@pytest.mark.parametrize(
    ("written", "markdown"),
    [
        ("Neem $$x_1$$ of `$$y$$`.\n\n$$\nx^2\n$$", "Neem $x_1$ of `$$y$$`.\n\n$$x^2$$"),
        (r"Neem \$\$x\_1, \\ldots\$\$.", r"Neem $x_1, \ldots$."),
        ('![a](media/a.png){:height="9"}\n\n{: .callout}\n> Tip', "![a](media/a.png)\n\n> Tip"),
        ("```console?lang=python&prompt=>>>\n>>> f('<b>')\n```", "```python\n>>> f('<b>')\n```"),
        ("<style>\np {}\n</style>\n\nIs x < 3, <b>echt</b>?<!-- nee -->", "Is x < 3, **echt**?"),
        ('<div markdown="1">\n*a*\n\n```\n  b\n```\n</div>', "*a*\n\n```\n  b\n```"),
        ('Zie<span style="display: none"> niets</span>.', "Zie."),
    ],
)
def test_markdown(written, markdown):
    assert from_markdown(written) == markdown + "\n"


PIECES = ["<div>", "</div>", "<pre>", "<table>", "<td colspan=x>", "<img>", "<a>", "<sup>", "<iframe>", "<!--", "<!["]
PIECES += ["$$", "$", "\\[", "\\]", "`", "```\n", "{:", "}", "\n", "    ", "woord", "\ue0000\ue001", "<ol><li>"]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_converts_and_shows_no_placeholder(text):
    assert "\ue000" not in from_html(text) + from_markdown(text)


@pytest.mark.parametrize("text", ["https://example.org/opgave", "opgave.html"])
def test_a_statement_that_looks_like_an_address_gives_no_warning(text, recwarn):
    assert from_html(text).strip() == text and not recwarn.list
