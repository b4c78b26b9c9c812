"""Builds a suite from an exercise, and grades a submission against it."""
