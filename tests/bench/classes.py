"""Classes of real programs, with copies planted among them."""

import ast
import itertools
import warnings
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

SHORT_LINES = 25


class Class(NamedTuple):
    programs: dict[str, str]
    copies: dict[frozenset[str], str]
    """Each planted pair, with its disguise."""


def read_pool(argument):
    """`FOLDER`: every `.py` file in it. `FOLDER:NAME`: from each folder in it, the first file that fits it.
    `FOLDER:NAME()`: from each folder in it, the first function of that name."""
    folder, _, name = argument.partition(":")
    if name.endswith("()"):
        return [text for own in sorted(Path(folder).iterdir()) if (text := _function(own, name[:-2]))]
    if name:
        found = (
            sorted(p for p in own.rglob("*.py") if fnmatch(p.name.lower(), name))
            for own in sorted(Path(folder).iterdir())
        )
        paths = [own[0] for own in found if own]
    else:
        paths = sorted(Path(folder).glob("*.py"))
    texts = [path.read_text("utf-8", "replace") for path in paths]
    texts = [text for text in texts if _parses(text)]
    if not texts:
        raise SystemExit(f"no programs in {argument}")
    if is_short(texts):
        return texts
    return _without_natural_copies([text for text in texts if len(_lines(text)) >= 20])


def _function(folder, name):
    for path in sorted(folder.rglob("*.py")):
        text = path.read_text("utf-8", "replace")
        for node in ast.parse(text).body if f"def {name}" in text and _parses(text) else ():
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno]) + "\n"
    return None


def is_short(texts):
    return sorted(len(_lines(text)) for text in texts)[len(texts) // 2] < SHORT_LINES


def _parses(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            return bool(ast.parse(text).body)
    except (SyntaxError, ValueError):
        return False


def _lines(text):
    return {"".join(line.split()) for line in text.split("\n")} - {""}


def _without_natural_copies(texts):
    """Real classes hold copies too, which would count as false alarms. This rule uses none of the tools measured:
    of two programs that share eight long lines which at most four programs have, one is left out."""
    lines = [{line for line in _lines(text) if len(line) >= 15} for text in texts]
    counts = Counter(itertools.chain(*lines))
    kept = []
    for text, own in zip(texts, lines, strict=True):
        rare = {line for line in own if counts[line] <= 4}
        if all(len(rare & other) < 8 for _, other in kept):
            kept.append((text, rare))
    return [text for text, _ in kept]


def make_class(pool, rng, size, disguises, rewritten=()):
    """Each of `disguises` (a name and a function) makes one copy. `rewritten` holds originals with their copies."""
    pool = [text for text in pool if text not in dict(rewritten)]
    drawn = rng.sample(pool, len(pool))
    size = min(size, len(pool) - len(disguises))
    texts, strangers = drawn[:size], drawn[size:]
    planted = []
    for at, (name, disguise) in enumerate(disguises[:size]):
        planted.append((at, len(texts), name))
        texts.append(disguise(texts[at], rng, strangers[at]))
    for pair in rewritten:
        planted.append((len(texts), len(texts) + 1, "rewritten freely"))
        texts += pair
    ids = [f"s{number:04}" for number in rng.sample(range(len(texts)), len(texts))]
    return Class(dict(zip(ids, texts, strict=True)), {frozenset((ids[a], ids[b])): name for a, b, name in planted})


def average_precision(scores, copies):
    """Pairs with one score are in no order, so each gets the precision at the end of its tie."""
    ranked = sorted(scores.items(), key=lambda item: -item[1])
    precision, seen, hits = dict.fromkeys(copies, 0.0), 0, 0
    for _, tie in itertools.groupby(ranked, key=lambda item: item[1]):
        pairs = [pair for pair, _ in tie]
        found = [pair for pair in pairs if pair in copies]
        seen, hits = seen + len(pairs), hits + len(found)
        precision |= dict.fromkeys(found, hits / seen)
    return precision
