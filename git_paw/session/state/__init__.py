"""What a session is: its record and views, its lock, its panes, its daemon and its mail."""
