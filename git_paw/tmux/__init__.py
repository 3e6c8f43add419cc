"""tmux, with no knowledge of sessions."""
