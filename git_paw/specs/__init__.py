"""Specs in four formats, read as tasks for agents. It knows nothing of sessions."""
