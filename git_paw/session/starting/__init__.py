"""From a request for agents to their running panes."""
