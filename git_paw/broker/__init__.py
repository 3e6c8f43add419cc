"""The session's HTTP server, its store and its client."""
