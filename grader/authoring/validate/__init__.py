"""`grader validate`: every problem of an exercise."""
