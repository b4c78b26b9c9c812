"""What is wrong with the file as a whole."""
