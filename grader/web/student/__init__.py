"""A student's pages: the assignments, the editor with its feedback, and earlier attempts. Staff can use them too."""
