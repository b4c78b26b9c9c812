"""Frozen data types that the other rooms exchange. Imports nothing of ours."""
