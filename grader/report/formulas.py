"""A statement's LaTeX as MathML for a page, and as one readable line for a terminal."""

import re
import unicodedata
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

from grader.report.message import escape_html, visible

_LOWER = dict(zip("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True))  # noqa: RUF001
_UPPER = dict(zip("0123456789+−=()ikmnx∘′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱᵏᵐⁿˣ°′", strict=True))  # noqa: RUF001
_BETWEEN = frozenset("=<>≤≥≠≈≡→←⇒⇔↦∈∉⊂⊆∪∩∧∨+−±×·⋅÷∗")  # noqa: RUF001
_UNSAFE = ("href", "style", "class", "id")


def mathml(latex: str, *, block: bool) -> str:
    tree = _parse(latex, block)
    return f"<code>{escape_html(latex)}</code>" if tree is None else tostring(tree, encoding="unicode")


def readable(latex: str) -> str:
    tree = _parse(latex, block=False)
    return visible(" ".join((latex if tree is None else _text(tree)).split()))


def _parse(latex: str, block: bool) -> Element | None:
    try:
        tree: Element = convert_to_element(latex, display="block" if block else "inline")
        for node in tree.iter():
            # The converter leaves entities in its text, and its own writer would undo all escaping to keep them.
            node.text = node.text and re.sub(r"&#x([0-9A-Fa-f]+);", _character, node.text)
            node.attrib = {name: str(value) for name, value in node.attrib.items() if name not in _UNSAFE}
    except Exception:
        # Its errors share no base class. The LaTeX itself is the next best thing to show.
        return None
    return tree


def _character(entity: re.Match[str]) -> str:
    character = chr(int(entity[1], 16))
    return visible(character) if unicodedata.category(character) in ("Cc", "Cs") else character


def _text(node: Element) -> str:
    parts = [_text(child) for child in node]
    match node.tag, parts:
        case "msub" | "munder", [base, low]:
            return base + _script(low, "_", _LOWER)
        case "msup", [base, high]:
            return base + _script(high, "^", _UPPER)
        case "mover", [base, accent]:
            return f"{_grouped(base)}{accent.strip()}"
        case "msubsup" | "munderover", [base, low, high]:
            return f"{base}{_script(low, '_', _LOWER)}{_script(high, '^', _UPPER)} "
        case "mfrac", [top, bottom] if node.get("linethickness") == "0":
            return f"{top} over {bottom}"
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, degree]:
            return f"{_grouped(base)}^(1/{_grouped(degree)})"
        case "mtable", _:
            return "; ".join(part.strip() for part in parts)
        case "mtr", _:
            return " ".join(parts)
        case "mspace", _:
            return " "
    return _in_a_row(parts) if parts else _symbol(node)


def _in_a_row(parts: list[str]) -> str:
    """With spaces around the operators."""
    text = ""
    for part in parts:
        # A sign at the start is not between anything.
        text += f" {part} " if part in _BETWEEN and text.strip()[-1:] not in ("", "(", "[", "=", ",") else part
    return text


def _symbol(node: Element) -> str:
    text = "".join(c for c in node.text or "" if unicodedata.category(c) != "Cf")
    if text == "," and node.tag == "mo":
        return ", "
    return f" {text} " if len(text) > 1 and text.isalpha() and node.tag != "mtext" else text


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|[^\W\d][^\x00-\x7f]*", text) else f"({text})"


def _script(text: str, sign: str, small: dict[str, str]) -> str:
    tight = text.replace(" ", "")
    return "".join(map(small.__getitem__, tight)) if all(c in small for c in tight) else sign + _grouped(tight)
