"""For sections that must act on a change. Both are sent inside the transaction that makes it."""

from django.dispatch import Signal

marks_changed = Signal()
"""With `assignment`, a name, and `member_ids`, a list, or None for everyone. Also after a release."""

course_changed = Signal()
"""A new edition is in force. Deadlines or points may differ, and with them any mark."""
