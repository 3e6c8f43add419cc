"""What the gate raises: a one-line error, then lines of cause and remedy."""

import re
import textwrap

OVERFLOW = re.compile("context (size|length|window)|maximum (model|context)", re.IGNORECASE)


class LoopdError(Exception):
    """Each of `advice` is a paragraph, or if it is indented, a line to keep as it is."""

    def __init__(self, error: str, *advice: str) -> None:
        super().__init__(error)
        self.advice = advice

    def __reduce__(self) -> tuple[object, ...]:
        # For copy and pickle, which would call each subclass with the message alone.
        return type(self).__new__, (type(self), *self.args), self.__dict__

    @property
    def remedy(self) -> str:
        wrapper = textwrap.TextWrapper(76, break_long_words=False, break_on_hyphens=False)
        return "\n".join(text if text[0] == " " else wrapper.fill(text) for text in self.advice)


class InputError(LoopdError):
    """A file or a setting that the user gave cannot be used."""


class SelfTestError(LoopdError):
    """A check failed."""


class Mismatch(SelfTestError):
    def __init__(self, what: str, expected: str | int, got: str | int, *advice: str) -> None:
        super().__init__(f"{what}: expected {expected}, got {got}", *advice)
        self.what, self.expected, self.got = what, expected, got


class ToolCall(SelfTestError):
    def __init__(self, reason: str, *advice: str) -> None:
        super().__init__(f"tool call: {reason}", *advice)
        self.reason = reason


class CacheMiss(SelfTestError):
    def __init__(self, expected: int, got: int, *advice: str) -> None:
        super().__init__(f"cache miss: expected {expected}, got {got}", *advice)
        self.expected, self.got = expected, got


class Hash(SelfTestError):
    """The chat template cannot be had, so it cannot be hashed."""


class Infer(SelfTestError):
    """The server could not be asked."""


class Absent(Infer):
    """Nothing listens at the address."""


class Dropped(Infer):
    """The connection ended before the reply did."""


class Refused(Infer):
    """The server answered with an error of its own."""

    def __init__(self, status: int, said: str) -> None:
        super().__init__(
            f"the server answered {status}: {quote(said, 300)}",
            "Give the server a larger context."
            if OVERFLOW.search(said)
            else "The server's log has the details. Fix that, then try again.",
        )
        self.status, self.said = status, said

    @property
    def blames_request(self) -> bool:
        """As against an overloaded server, or a proxy that cannot reach it."""
        return self.status in (400, 413, 422, 500)


class Garbled(Infer):
    """The reply is not a stream of chat chunks."""

    def __init__(self, fault: str, said: str) -> None:
        super().__init__(
            f"{fault}: {quote(said)}",
            "Agents cannot read this either. Check the server, and any proxy to it.",
        )
        self.fault, self.said = fault, said


def quote(text: str, most: int = 60) -> str:
    """A server's text, short and on one line."""
    return repr(text if len(text) <= most else f"{text[:most]}…")
