"""Packs for students and for learning platforms.

`platforms` makes the latter, from `scripts` and the `runtime`. What runs on the platform is in `onsite`.
"""
