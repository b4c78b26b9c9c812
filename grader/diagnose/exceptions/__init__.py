"""An exception came, or the expected one did not."""
