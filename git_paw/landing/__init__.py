"""Bringing the agents' work back together: conflict prediction and the merge queue."""
