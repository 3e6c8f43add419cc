"""The background process of a live session."""
