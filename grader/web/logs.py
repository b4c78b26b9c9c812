"""Keeps personal links and tokens out of the log, wherever in a message or a traceback they stand."""

import logging
import re

_SECRET = re.compile(r"(/enter/|Bearer )[^\s'\"]+")


class WithoutSecrets(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _SECRET.sub(r"\1...", super().format(record))
