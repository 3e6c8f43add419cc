"""The MCP server, for CLIs whose sandbox keeps their commands from the session."""
