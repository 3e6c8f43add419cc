"""Ending agents and taking their worktrees away, with nothing lost."""
