"""The user's own functions: finding them, running them, and telling when they have changed."""
