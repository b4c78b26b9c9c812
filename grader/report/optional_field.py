"""How the phrases and the pages treat a field that was not given."""

import jinja2


class OptionalField(jinja2.StrictUndefined):
    """A template may ask whether a field is there, but never shows one that is not."""

    __slots__ = ()

    def __bool__(self) -> bool:  # type: ignore[override]
        return False
