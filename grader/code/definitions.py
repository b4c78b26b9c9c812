"""Which functions and classes a text defines, for telling files apart before any of them runs."""

import re

# The optional quote lets it read a notebook's JSON as well, where each line of code is a string.
_DEFINITION = re.compile(r'^\ufeff?(?: *+")?([ \t]*+)(?:(?:async[ \t]+)?def|class)[ \t]+(\w+)[ \t]*+[(:\[\r\n]', re.M)


def defined_names(text: str, *, top_level: bool = False) -> list[str]:
    """In order, with methods and nested functions unless `top_level`.

    It reads the lines and not a tree, so a file with a syntax error, or only the start of a file, will do.
    """
    found = _DEFINITION.findall(text + "\n")
    return list(dict.fromkeys(name for indent, name in found if not (top_level and indent)))
