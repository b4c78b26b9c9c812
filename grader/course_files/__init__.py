"""The files that a teacher keeps about a course, read into the types of `course`.

reader      course.yaml;  schema: its shape
decisions   the spreadsheet of changed scores, extensions and chosen files
"""
