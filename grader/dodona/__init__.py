"""Converts Dodona exercises. Their code is parsed here, and only ever runs in the sandbox.

source.py finds the activities. A reader (tested/, pythia/) turns a suite into the cases of draft.py, parts.py
sorts those into parts, document.py writes them, and convert.py tries the teacher's solution on the result.
"""
