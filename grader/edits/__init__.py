"""Small edits of a program: what line hints try on a student's code, and `audit` on the reference."""
