"""The pages of teachers and assistants. `urls` lists them by topic."""
