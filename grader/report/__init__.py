"""A Result in words: for a terminal, a page, a script or a learning platform. Language enters here."""
