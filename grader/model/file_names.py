"""File names that not every system takes."""

import re

_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.I)


def is_reserved(name: str) -> bool:
    """Whether Windows takes it for a device, as it does `nul` and `CON.txt`. Files made elsewhere get copied there."""
    return bool(_DEVICE.match(name))
