"""The files of Dodona's older judge, Pythia: expected text, then settings and tags under a line of hyphens."""

import html
import re
from dataclasses import dataclass, field

from grader.dodona.draft import DodonaExercise

USED = {
    *("tab name", "time limit", "python input without prompt", "block count", "input block size", "comparison"),
    *("output block size", "blockwise execution", "ignore fp rounding", "case sensitive", "field separator"),
    *("field order sensitive", "line order sensitive", "used output channel", "independent examples"),
    "show expected output",
}
# These shaped Dodona's table of feedback, and no verdict.
COSMETIC = {"show line numbers", "continue upon wrong answer", "continue upon failure", "show input", "show output"}

_TAGS = "LANGUAGE|DEFINITION|OUTPUTPROCESSOR|FILE|NAMESPACE"
_OPENING = re.compile(rf"""\s*<({_TAGS})((?:\s(?:[^"'>]|"[^"]*"|'[^']*')*+)?)>(.*)""")
_ATTRIBUTE = re.compile(r"""(?<!\w)(\w++)\s*=\s*(?:"([^"]*)"|'([^']*)')""")


@dataclass(frozen=True)
class Tag:
    name: str
    attributes: dict[str, str]
    body: str | None
    """None for `<TAG />`."""


@dataclass
class Settings:
    values: dict[str, str] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)

    def get(self, key: str, default: str = "") -> str:
        return self.values.get(key, default)

    def on(self, key: str, default: bool) -> bool:
        return self.values[key].lower() in ("true", "yes", "1") if key in self.values else default


def lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def text_of(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def attributes(text: str) -> dict[str, str]:
    return {name: html.unescape(double or single) for name, double, single in _ATTRIBUTE.findall(text)}


def tag_at(lines: list[str], index: int) -> tuple[Tag, int] | None:
    """The tag that opens on this line, and the index of the line after it."""
    if not (opening := _OPENING.fullmatch(lines[index])):
        return None
    name, inside, rest = opening.groups()
    if inside.endswith("/"):
        return Tag(name, attributes(inside), None), index + 1
    body = []
    for end in range(index, len(lines)):
        line, closing, _ = (rest if end == index else lines[end]).partition(f"</{name}>")
        if line.strip() or (end > index and not closing):
            body.append(line + "\n")
        if closing:
            break
    return Tag(name, attributes(inside), "".join(body)), end + 1


def split(text: str, name: str, draft: DodonaExercise) -> tuple[list[str], Settings]:
    """The expected lines of an .out file, and its settings. The expected lines may hold hyphens too."""
    lines = lines_of(text)
    start = _rule(lines)
    settings = Settings()
    index = start + 1
    while index < len(lines):
        if found := tag_at(lines, index):
            settings.tags.append(found[0])
            index = found[1]
            continue
        key, _, value = lines[index].partition(":")
        key = " ".join(key.lower().split())
        if key in USED:
            settings.values[key] = value.strip()
        elif key and key not in COSMETIC and not key.startswith(("#", "---")):
            draft.lose(f"{name}: the setting `{lines[index].strip()[:80]}` is not known here, and is ignored.")
        index += 1
    return lines[:start], settings


def _rule(lines: list[str]) -> int:
    """The last line of hyphens before the first setting or tag, or one that ends the file."""
    last = len(lines)
    for index, line in enumerate(lines):
        if re.fullmatch(r"-{3,}", line.strip()):
            last = index
        elif last < index and (_OPENING.fullmatch(line) or line.partition(":")[0].strip().lower() in USED | COSMETIC):
            return last
    return len(lines) if any(line.strip() for line in lines[last + 1 :]) else last
