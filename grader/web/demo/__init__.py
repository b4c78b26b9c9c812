"""`grader serve --demo`: a course on the bundled exercises, with an invented class."""
