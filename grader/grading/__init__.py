"""Grades one submission in three calls: `verdict`, `explanation` and `hint`. `grade` makes all three.

Each call takes the stage before it and returns a new one. None has globals or writes files, so threads can grade at
once, each with its own sandbox.
"""
