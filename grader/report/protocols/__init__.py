"""The result in the words of a learning platform. Each module has `report(view)`, and says what that platform reads."""
