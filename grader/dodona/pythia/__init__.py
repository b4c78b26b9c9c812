"""Suites for Dodona's older Python judge, Pythia."""
