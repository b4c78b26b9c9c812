"""Runs a suite on a submission and judges what comes back."""
