"""How a report starts in each format, so that `-o` can tell an earlier report from someone's work.

The patterns also fit the reports of every release.
"""

import re

_STARTS = {
    "text": r"[^\n]* · [^\n]*\n(✓|✗|\?) ",
    "markdown": r"# [^\n]*\n\n(✓|✗|\?) \*\*",
    "html": r'<!DOCTYPE html>\n<html lang="\w+">\n<head>\n<meta charset="utf-8">\n'
    r'<meta http-equiv="Content-Security-Policy" content="default-src &#39;none&#39;; style-src &#39;sha256-',
    "json": r'\{\n  "format": \d+,\n  "exercise": ',
    "junit": r'<\?xml [^\n]*\n<testsuites[^\n]*\n  <testsuite [^\n]*\n    <properties>\n      <property name="status" ',
    "gradescope": r'\{("score":[\d.]+,)?"output":"(?:[^"\\]|\\.)*+","output_format":"text","test_output_format":"text"',
    "vpl": r"<\|--\n-",
    "coderunner": r'\{("fraction":[-\d.e]+,)?"prologuehtml":',
    "dodona": r'\{"command":"start-judgement"\}\n',
}
START_BYTES = 200_000
"""How much of a file `is_report` needs."""


def is_report(start: bytes) -> bool:
    """A statement's page counts too."""
    # Through git or a shell's `>`, it may have got other line ends.
    start = start.replace(b"\r\n", b"\n")
    return any(re.match(pattern.encode(), start) for pattern in _STARTS.values())
