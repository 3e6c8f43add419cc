"""Run AI coding CLIs side by side, each in its own git worktree and tmux pane."""

__version__ = "0.1.0"
