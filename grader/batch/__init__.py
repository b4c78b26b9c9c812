"""A whole class: from a download to a folder of reports.

    plan        which file is whose solution to which exercise
    job         one such file with all that grading it takes, and the worker that grades it
    pool        workers on this machine;  cluster: workers behind a Dask scheduler
    folder      the output folder: whole files only, and never someone else's;  journal: what a next run can reuse
    run         ties these together;  outputs, tables and summary write what covers the class

Workers render each report. The main process keeps a small Grade for each, and streams the rest to disk.
"""
