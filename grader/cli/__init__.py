"""One module per command: parse, wire, choose the exit code."""
