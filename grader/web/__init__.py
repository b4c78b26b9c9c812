"""The site. The only room that knows Django.

This package is the foundation, and each folder in it with an `apps.py` is a Django app that builds on it: see
`sections`. Nothing that touches a model can be imported before `start.open_site` has run.
"""
