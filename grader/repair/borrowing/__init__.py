"""Edits taken from right programs: line a wrong function up with a right one, and offer each difference as an edit.

`routine` puts a function in a form that can be compared, `donors` picks the nearest right ones, `alignment` pairs
their variables and statements, `differences` and `writer` turn what does not match into edits, and `transplants`
ties these together. `conditions` borrows without lining up.
"""
