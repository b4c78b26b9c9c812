"""Small edits of a program, and the search for one that makes it pass."""
