"""Talking to agents, and waiting for them."""
