"""A handed-in file as Python source: one parse, with its scopes and its call graph."""
