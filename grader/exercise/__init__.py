"""YAML in, suite out: `loader` reads an exercise, `build` runs its reference, and `catalogue` finds and caches it."""
