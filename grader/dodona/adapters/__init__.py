"""Files that are copied into an imported exercise. They run in a checker's sandbox, on the standard library alone."""
