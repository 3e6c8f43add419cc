"""doctor and the selftest."""
