"""Known mistakes in the code. These rules say why a part fails, whatever its symptom."""
