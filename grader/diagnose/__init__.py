"""Why a submission fails: its source and what it did go in, findings come out. docs/feedback.md lists the rules.

`explain` gathers the `Evidence` for each kind of failure, and `ranking` asks the rules, which live in the folders and
run nothing themselves. `proved` explains a repair that has been found.
"""
