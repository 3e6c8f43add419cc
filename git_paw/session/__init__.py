"""The session record, and everything that changes it."""
