"""Grades Python exercises in a sandbox and explains the result to beginners."""
