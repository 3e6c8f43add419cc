"""The failure that every command reports: a cause, then a remedy."""


class PawError(Exception):
    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy


class UsageError(PawError):
    """Arguments that do not fit together. Exits 2."""


def explained(error: PawError | OSError) -> str:
    """Cause and remedy as one text."""
    return f"{error.cause}\n{error.remedy}".strip() if isinstance(error, PawError) else str(error)
