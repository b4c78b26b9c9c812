"""How long students wait on the site, as ratios within one run: `python tests/bench/site_speed.py`. Needs idle cores.

The site runs on SQLite with its default workers. Both sides grade the bundled Ducci with full isolation, in turns.
"""

import argparse
import asyncio
import itertools
import json
import resource
import time
from statistics import median

from site_rig import CORES, MISTAKES, Student, course, cpu_seconds, family, program

from grader import Grader

NUMBERS = itertools.count()


async def handed_in(student, code):
    reply = await student.submit(code)
    assert reply.status == 201, reply
    result = await student.verdict(reply.json["id"])
    assert result["isolation"] == "full"
    return result["score"], reply.json["id"]


async def idle(students, rounds):
    warm, site = [], []
    with Grader() as grader:
        exercise = grader.load_exercise("ducci")
        for student in itertools.islice(itertools.cycle(students), rounds + 3):
            await asyncio.sleep(0.1)
            began = time.perf_counter()
            score = grader.grade(exercise, program("right", next(NUMBERS))).score
            warm.append(time.perf_counter() - began)
            await asyncio.sleep(0.1)
            began = time.perf_counter()
            assert (await handed_in(student, program("right", next(NUMBERS))))[0] == score == exercise.max_score
            site.append(time.perf_counter() - began)
    warm, site = median(warm[3:]), median(site[3:])
    print(f"idle site, submit to verdict: {site:.3f} s; warm Grader.grade: {warm:.3f} s; {site - warm:.3f} s more")


def batch(site, codes):
    """Seconds on the wall and of CPU, and the scores."""
    folder = site.folder / f"class{next(NUMBERS)}"
    folder.mkdir()
    for number, code in enumerate(codes):
        (folder / f"s{number:05}.py").write_text(code, "utf-8")
    began, cpu = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = site.command("batch", folder, "-e", "ducci", "--no-hints", "-j", CORES, "-o", f"{folder}-out")
    wall, cpu = time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    assert done.returncode == 0, done.stderr
    with open(f"{folder}-out/results.jsonl", encoding="utf-8") as lines:
        return wall, cpu, [each["score"] for each in sorted(map(json.loads, lines), key=lambda each: each["student"])]


async def at_once(site, students, rounds):
    """One in five has a mistake."""
    server, timings = site.processes[0].pid, []

    def cpu():
        return cpu_seconds([server]), cpu_seconds(family(server)[1:])

    for _ in range(rounds):
        kinds = ["right" if at % 5 else MISTAKES[at % len(MISTAKES)] for at in range(len(students))]
        codes = [program(kind, next(NUMBERS)) for kind in kinds]
        batch_wall, batch_cpu, scores = batch(site, codes)
        began, before = time.perf_counter(), cpu()
        graded = await asyncio.gather(*map(handed_in, students, codes))
        wall, after = time.perf_counter() - began, cpu()
        assert [score for score, _ in graded] == scores
        for student, (_, number) in zip(students, graded, strict=True):
            while (await student.api(f"submissions/{number}")).json["state"] != "done":
                await asyncio.sleep(0.5)
        spent = after[0] - before[0], after[1] - before[1], cpu()[1] - before[1], batch_cpu
        timings.append((wall, batch_wall, *(1000 * each / len(students) for each in spent)))
    wall, batch_wall, web, verdicts, whole, batch_cpu = map(median, zip(*timings, strict=True))
    ratio = wall / batch_wall
    print(f"{len(students)} at once: {wall:.1f} s; batch --no-hints: {batch_wall:.1f} s; {ratio:.2f} times")
    print(
        f"CPU for each: web {web:.0f} ms, workers {verdicts:.0f} ms ({whole:.0f} with hints); batch {batch_cpu:.0f} ms"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300, help="how many submit at once")
    parser.add_argument("--rounds", type=int, default=2, help="of those; the idle site gets 15 times as many")
    options = parser.parse_args()
    with course() as site:
        students = [Student(client) for client in site.start("-j", CORES).add(*["student"] * options.students)]
        print(f"{CORES} cores")
        asyncio.run(idle(students, 15 * options.rounds))
        asyncio.run(at_once(site, students, options.rounds))


if __name__ == "__main__":
    main()
