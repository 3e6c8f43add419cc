"""The agent CLIs: what each can do, how it is launched, what it is doing."""
