"""Proved line hints."""
