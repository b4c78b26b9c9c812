"""The call cannot be made, or does not return."""
