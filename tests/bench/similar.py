"""Measures `grader similar` beside Dolos and copydetect, on real programs with planted copies and without.

    python tests/bench/similar.py POOL... [--rewritten DIR] [--copydetect PYTHON] [--dolos DIR] [--cache DIR]
    python tests/bench/similar.py POOL... --speed 1000

A POOL holds different students' programs for one task: `FOLDER` for all its `.py` files, or `FOLDER:NAME` for the file
of that name in each student's folder. docs/similar.md has the method.
"""

import argparse
import ast
import functools
import hashlib
import pickle
import random
import statistics
import tempfile
import warnings
from collections import defaultdict
from pathlib import Path

import similar_tools
from classes import average_precision, is_short, make_class, read_pool
from disguises import HELD_OUT, SEEN, renamed, suited

SIZE, COPIES = 50, 13


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pools", nargs="+", metavar="POOL")
    parser.add_argument("--rewritten", type=Path, help="folders, each with a pool's `original.py` and its `copy.py`")
    parser.add_argument("--copydetect", metavar="PYTHON", help="a Python that has copydetect")
    parser.add_argument("--dolos", type=Path, help="a folder in which npm has installed @dodona/dolos-lib")
    parser.add_argument("--classes", type=int, default=2, help="with copies, for each pool; and as many without")
    parser.add_argument("--cache", type=Path, help="keeps the peers' answers for a next run")
    parser.add_argument("--speed", type=int, metavar="N", help="only time one class of N programs of 150 lines")
    return parser.parse_args()


def tools(options):
    peers = {}
    if options.dolos:
        peers["Dolos"] = functools.partial(similar_tools.dolos, options.dolos, {})
        peers["Dolos, tuned"] = functools.partial(similar_tools.dolos, options.dolos, similar_tools.DOLOS_TUNED)
    if options.copydetect:
        peers["copydetect"] = functools.partial(similar_tools.copydetect, options.copydetect)
    return {"grader": similar_tools.grader, **peers}


def answers(programs, options):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in programs.items():
            Path(folder, f"{name}.py").write_text(text, "utf-8")
        for name, tool in tools(options).items():
            if not options.cache or name == "grader":
                yield name, tool(Path(folder))
                continue
            kept = options.cache / hashlib.sha256(repr((name, programs)).encode()).hexdigest()
            if not kept.exists():
                options.cache.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(pickle.dumps(tool(Path(folder))))
            yield name, pickle.loads(kept.read_bytes())


def read_rewritten(folder):
    folders = sorted(folder.iterdir()) if folder else ()
    return [tuple((each / name).read_text("utf-8") for name in ("original.py", "copy.py")) for each in folders]


def measure(options):
    rewritten = read_rewritten(options.rewritten)
    # By the length of the programs, then by row, then by tool.
    tables = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for argument in options.pools:
        pool = read_pool(argument)
        short = is_short(pool)
        table = tables["One short function" if short else "Longer programs"]
        disguises = suited(SEEN | HELD_OUT, short)
        own = [pair for pair in rewritten if pair[0] in pool]
        for number in range(options.classes):
            rng = random.Random(f"{Path(argument).name} {number}")
            chosen = [disguises[(number * COPIES + at) % len(disguises)] for at in range(COPIES)]
            planted = make_class(pool, rng, SIZE, chosen, own[number :: options.classes])
            for tool, answer in answers(planted.programs, options):
                for pair, precision in average_precision(answer.scores, planted.copies).items():
                    disguise = planted.copies[pair]
                    group = "seen" if disguise in SEEN else "held-out"
                    for row in ("average precision", f"average precision, {group} disguises", f"~ {disguise}"):
                        table[row][tool].append(precision)
                    table["copies flagged"][tool].append(pair in answer.flagged)
                table["false alarms in a class with copies"][tool].append(len(answer.flagged - planted.copies.keys()))
                table["seconds of CPU"][tool].append(answer.seconds)
            for tool, answer in answers(make_class(pool, rng, SIZE, []).programs, options):
                table["false alarms in a class without copies"][tool].append(len(answer.flagged))
                table["share of those classes without an alarm"][tool].append(not answer.flagged)
    for title, table in tables.items():
        print(f"\n{title:42}{'n':>5}" + "".join(f"{tool:>14}" for tool in tools(options)))
        for row in sorted(table):
            means = "".join(f"{statistics.mean(values):14.3f}" for values in table[row].values())
            print(f"{row:42}{len(table[row]['grader']):5}{means}")


def speed(options):
    """There are not so many real programs for one task, so each is put together from pieces of them, renamed."""
    rng = random.Random(0)
    pieces = []
    for text in (text for argument in options.pools for text in read_pool(argument)):
        lines = text.expandtabs(4).split("\n")
        functions = (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef))
        pieces += [lines[node.lineno - 1 : node.end_lineno] for node in functions if "\t" not in text]
    programs = {}
    for number in range(options.speed):
        lines = []
        while len(lines) < 140:
            lines += [*rng.choice(pieces), ""]
        programs[f"s{number:05}"] = renamed("\n".join(lines), rng, "")
    print(len(programs), "programs of", round(statistics.mean(t.count("\n") for t in programs.values())), "lines")
    for tool, answer in answers(programs, options):
        print(f"{tool:14}{answer.seconds:8.1f} s of CPU{answer.clock:8.1f} s{answer.megabytes:8.0f} MB", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    given = arguments()
    (speed if given.speed else measure)(given)
