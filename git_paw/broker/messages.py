"""The messages: their shapes, their limits, and who gets each."""

import json
from typing import Annotated, Any, get_args

import msgspec
from msgspec import Meta, Struct, field

from git_paw.errors import PawError

MAX_BYTES = 2**20
MAX_INTENT_SECONDS = 2**32 - 1
MAX_DEPTH = 32
SUPERVISOR = "supervisor"
REPORTS = ("working", "blocked", "done")

Name = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"\S")]
Text = Annotated[str, Meta(pattern=r"\S")]


class Invalid(PawError):
    pass


class TooLarge(Invalid):
    def __init__(self) -> None:
        super().__init__("a message holds at most 1 MiB", "Put the text in a file, and name it.")


class Status(Struct, omit_defaults=True):
    status: Name
    message: str | None = None
    modified_files: list[str] | None = None


class Artifact(Struct, omit_defaults=True):
    status: Name
    exports: list[str] | None = None
    modified_files: list[str] | None = None


class Regions(Struct, omit_defaults=True):
    path: Text
    regions: list[Any] | None = None


class Intent(Struct):
    files: Annotated[list[Text | Regions], Meta(min_length=1)]
    summary: str
    valid_for_seconds: Annotated[int, Meta(gt=0, le=MAX_INTENT_SECONDS)]

    @property
    def paths(self) -> list[str]:
        return [file if isinstance(file, str) else file.path for file in self.files]


class Blocked(Struct):
    needs: Text
    from_: Name = field(name="from")


class Question(Struct):
    question: Text


class Answer(Struct, omit_defaults=True):
    from_: Name = field(name="from")
    answer: Text
    re: str | int | None = None


class Feedback(Struct):
    from_: Name = field(name="from")
    errors: Annotated[list[str], Meta(min_length=1)]


class Verified(Struct, omit_defaults=True):
    verified_by: Name
    message: str | None = None


class _Envelope(Struct):
    agent_id: Name


class StatusMessage(_Envelope, tag="agent.status"):
    payload: Status


class ArtifactMessage(_Envelope, tag="agent.artifact"):
    payload: Artifact


class IntentMessage(_Envelope, tag="agent.intent"):
    payload: Intent


class BlockedMessage(_Envelope, tag="agent.blocked"):
    payload: Blocked


class QuestionMessage(_Envelope, tag="agent.question"):
    payload: Question


class AnswerMessage(_Envelope, tag="agent.answer"):
    payload: Answer


class FeedbackMessage(_Envelope, tag="agent.feedback"):
    payload: Feedback


class VerifiedMessage(_Envelope, tag="agent.verified"):
    payload: Verified


class AdvancedMain(Struct, tag="agent.advanced-main"):
    from_: Name = field(name="from")
    merged_branch: Text
    new_main_sha: Name
    base: Text
    merged_at: Name  # ISO 8601.


Message = (
    StatusMessage
    | ArtifactMessage
    | IntentMessage
    | BlockedMessage
    | QuestionMessage
    | AnswerMessage
    | FeedbackMessage
    | VerifiedMessage
    | AdvancedMain
)


def encode(message: Message) -> bytes:
    return json.dumps(msgspec.to_builtins(message), ensure_ascii=False).encode(errors="replace")


def parse(body: bytes) -> tuple[Message, bytes]:
    """The message, and its JSON as it is stored: with any fields that we do not know."""
    if len(body) > MAX_BYTES:
        raise TooLarge
    try:
        document = msgspec.json.decode(body)
        _check_depth(document, MAX_DEPTH)
        message: Message = msgspec.convert(document, Message)
    except RecursionError:
        raise Invalid(f"a message is nested at most {MAX_DEPTH} deep") from None
    except (msgspec.MsgspecError, ValueError) as error:
        types = ", ".join(kind.__struct_config__.tag for kind in get_args(Message))
        known = f"; the types are {types}" if "$.type" in str(error) else ""
        raise Invalid(f"not a valid message: {error}{known}") from None
    return message, msgspec.json.encode(document)


def sender(message: Message) -> str:
    match message:
        case AnswerMessage() | FeedbackMessage():
            return message.payload.from_
        case VerifiedMessage():
            return message.payload.verified_by
        case AdvancedMain():
            return message.from_
    return message.agent_id


def addressee(message: Message) -> str | None:
    """The one reader who is expected to act on it."""
    match message:
        case AnswerMessage() | FeedbackMessage():
            return message.agent_id
        case BlockedMessage():
            return message.payload.from_
        case QuestionMessage() | StatusMessage(payload=Status(status="blocked" | "done")):
            return SUPERVISOR
    return None


def is_news(message: Message) -> bool:
    """Whether it goes to all others."""
    return isinstance(message, ArtifactMessage | IntentMessage | VerifiedMessage | AdvancedMain)


def standing(message: Message) -> tuple[str, str | None] | None:
    """The status that it gives its sender, and the words that go with it."""
    match message:
        case StatusMessage():
            return message.payload.status, message.payload.message
        case ArtifactMessage():
            return message.payload.status, None
        case BlockedMessage():
            return "blocked", message.payload.needs
    return None


def gist(message: Message) -> tuple[str, str]:
    """What kind of message it is, and what it says, for people and models to read."""
    match message:
        case StatusMessage(payload=status):
            return status.status, status.message or ""
        case ArtifactMessage(payload=artifact):
            made = [*(artifact.exports or []), *(artifact.modified_files or [])]
            return artifact.status, ", ".join(made)
        case IntentMessage(payload=intent):
            return "intent", ": ".join(filter(None, [", ".join(intent.paths), intent.summary]))
        case BlockedMessage():
            return "needs", message.payload.needs
        case QuestionMessage():
            return "question", message.payload.question
        case AnswerMessage():
            return "message", message.payload.answer
        case FeedbackMessage():
            return "feedback", "\n".join(message.payload.errors)
        case VerifiedMessage(payload=verified):
            return "verified", ": ".join(filter(None, [message.agent_id, verified.message]))
    return "merged", f"{message.merged_branch} into {message.base} ({message.new_main_sha[:8]})"


def _check_depth(value: object, room: int) -> None:
    """What one reader's parser cannot take would shut that reader out of the whole log."""
    if isinstance(value, dict | list):
        if not room:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, room - 1)
