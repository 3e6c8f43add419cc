"""git, with no knowledge of sessions."""
