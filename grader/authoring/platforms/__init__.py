"""Packs for learning platforms.

`packs` makes them, from `scripts` and the `runtime`. What runs on the platform is in `onsite`.
"""
