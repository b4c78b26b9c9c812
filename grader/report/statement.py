"""An exercise's statement, for a terminal or as a page that needs no script and no network."""

import base64
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text
from rich.theme import Theme

from grader.model.base import Language, in_language
from grader.model.suite import Suite
from grader.report import formulas, html, sessions, templating
from grader.report.highlight import highlight
from grader.report.message import escape_character, escape_html, fenced, markdown_code, visible
from grader.report.wording import phrase

_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Teachers write these in Markdown, which has no other way to say it. Any other HTML is shown as text.
_TAGS = "sub|sup|br|b|i|u|em|strong|kbd|code|samp|var"
_IMAGES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp", ".svg": "svg+xml"}
_MAX_IMAGE = 4_000_000


def terminal(suite: Suite, language: Language, *, colour: bool, width: int) -> str:
    text = Markdown("", code_theme="ansi_light", hyperlinks=False)
    text.parsed = [plain for token in _tokens(suite, language) for plain in _without_math(token)]
    out = io.StringIO()
    theme = Theme({"markdown.code": "cyan", "markdown.code_block": "none"})
    console = Console(
        file=out, width=width, color_system="standard" if colour else None, theme=theme, legacy_windows=False
    )
    console.print(Text(_title(suite, language), style="bold"), end="\n\n")
    console.print(text)
    # Rich fills each line with spaces, and pads a block of code with empty lines.
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in out.getvalue().split("\n"))).rstrip() + "\n"


def page(suite: Suite, language: Language, folder: Path) -> str:
    return templating.template("statement.html", language).render(
        language=language,
        title=_title(suite, language),
        style=html.style("page.css", "statement.css"),
        body=body(suite, language, folder),
    )


def body(suite: Suite, language: Language, folder: Path) -> Markup:
    """Without the title. statement.css styles it inside an element of the class `statement`.

    Pictures in the exercise's `folder` go into it as `data:` addresses; others become links.
    """

    def code(token: Token) -> str:
        python = token.info.strip().startswith("py") or token.content.startswith(">>>")
        return "<pre>{}</pre>".format("\n".join(highlight(token.content)) if python else escape_html(token.content))

    def block(token: Token) -> str:
        # On a phone it scrolls sideways, which a keyboard must be able to do too.
        return f'<span class="formula" tabindex="0">{formulas.mathml(token.content.strip(), block=True)}</span>'

    rules = {
        "text": lambda token: re.sub(rf"&lt;(/?(?:{_TAGS})) ?/?&gt;", r"<\1>", escape_html(token.content)),
        "fence": code,
        "image": lambda token: _picture(token, folder),
        "math_inline": lambda token: formulas.mathml(token.content, block=False),
        "math_inline_double": block,
        "math_block": block,
    }
    parser = _parser()

    def rule(_: object, tokens: Sequence[Token], index: int, *rest: Any) -> str:
        return rules[tokens[index].type](tokens[index])

    for name in rules:
        parser.add_render_rule(name, rule)
    tokens = _tokens(suite, language)
    for token in tokens:
        # The page's policy allows no style attribute.
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _title(suite: Suite, language: Language) -> str:
    return visible(in_language(suite.title, language) or suite.name)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    return parser.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)


def _tokens(suite: Suite, language: Language) -> list[Token]:
    text = in_language(suite.statement, language).replace("\r\n", "\n")
    tokens = _parser().parse(_STEERING.sub(lambda match: escape_character(match[0]), text or _cases(suite, language)))
    repeats_title = len(tokens) > 2 and tokens[0].tag == "h1" and tokens[1].content == _title(suite, language)
    return tokens[3:] if repeats_title else tokens


def _cases(suite: Suite, language: Language) -> str:
    """What stands in for a statement."""
    paragraphs = [phrase("exercise.no-statement", language).markdown()]
    for part in suite.parts:
        name = part.name + (f"({', '.join(part.parameters)})" if part.parameters else "")
        paragraphs.append(f"## {markdown_code(name)}")
        examples = ["\n".join(lines) for lines in sessions.examples(part, language, doctest=False)]
        if not all(example.startswith(">>>") for example in examples):
            paragraphs += [fenced(example, "text") for example in examples]
        elif examples:
            paragraphs.append(fenced("\n".join(examples), "pycon"))
    return "\n\n".join(paragraphs)


def _without_math(token: Token) -> list[Token]:
    if token.type == "math_block":
        return [Token("fence", "code", 0, content=f"   {formulas.readable(token.content)}", info="text")]
    if token.type.startswith("math_inline"):
        return [Token("text", "", 0, content=formulas.readable(token.content))]
    if token.type == "image":
        return [Token("text", "", 0, content=f"[{token.content or token.attrs['src']}]")]
    if token.type == "text":
        text = re.sub("<br ?/?>", " ", token.content).replace("<sup>", "^").replace("<sub>", "_")
        token.content = re.sub(f"</?(?:{_TAGS})>", "", text)
    token.children = token.children and [plain for child in token.children for plain in _without_math(child)]
    return [token]


def _picture(token: Token, folder: Path) -> str:
    source, words = str(token.attrs["src"]), escape_html(token.content)
    if source.startswith("data:image/"):
        return f'<img src="{escape_html(source)}" alt="{words}">'
    try:
        path = (folder / unquote(source)).resolve()
        kind = _IMAGES.get(path.suffix.lower())
        if kind and path.is_relative_to(folder.resolve()) and path.is_file() and path.stat().st_size <= _MAX_IMAGE:
            return f'<img src="data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}" alt="{words}">'
    except (OSError, ValueError, RuntimeError):
        pass
    return f'<a href="{escape_html(source)}">{words or escape_html(source)}</a>'
