"""Suites for Dodona's judge TESTed."""
