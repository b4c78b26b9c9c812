"""How a result differs from the right one. These rules say what is wrong; those in `mistakes` say why."""
