"""A whole class: from a download to marks and a folder of reports. `run.run` is the way in.

Before anything is graded (`preparation`):
    selection    the assignment or exercises;  location: the output folder
    roster       who is in the class;  decisions: what the teacher decided for whom
    plan         which file is whose solution to which exercise, by `placing` the `candidates`
    marking      a student's attempts and decisions, for `course` to make a mark of

While it grades:
    work_queue   what is still to be done;  tasks: one piece of that, and the worker that does it
    pool         workers on this machine;  cluster: workers behind a Dask scheduler
    folder       whole files only, and never someone else's;  journal: what a next run can reuse

At the end:
    rows         the overview's data;  advice: what to tell the instructor;  summary: the terminal's text
    upload       the marks into the gradebook;  history: which of its cells the grader wrote
    outputs      the files that cover the class;  tables: grades.csv and grades.xlsx

The main process keeps a small record of each result, and streams the rest to disk.
"""
