"""The pages on which a teacher registers platforms, ties their courses and follows what goes to and fro."""
