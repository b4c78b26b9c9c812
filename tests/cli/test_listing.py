from harness import run, write

OWN = """
format: 1
title: {nl: De som, en: The sum}
functions:
  som:
    cases: |
      >>> som(1, 2)
      3
"""


def test_a_faulty_exercise_hides_no_other(tmp_path):
    write(tmp_path, {"exercises/som/exercise.yaml": OWN, "exercises/a/exercise.yaml": "[", "exercises/b.zip": "x"})
    done = run("list", "--lang", "en", cwd=tmp_path)
    lines = {line.split()[0]: line.split(maxsplit=1)[1] for line in done.stdout.splitlines() if line}
    assert done.returncode == 0
    assert lines["som"] == "The sum (som)"
    assert "volgende, ducci, periode" in lines["ducci"]
    assert "grader validate a" in lines["a"] and "grader validate b" in lines["b"]
