"""From attempts to marks. Pure: no files, no clock, no database, so `batch` and the site cannot disagree.

    types       Course, Assignment, Attempt and Decision go in; Mark and ExerciseMark come out
    marks       mark(assignment, attempts, decisions), for one student
    deadlines   how late a moment is, and what that costs

`course_files` reads an Assignment from course.yaml, and `report.marks` puts a Mark into words.
"""
