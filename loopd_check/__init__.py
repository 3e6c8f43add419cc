"""The gate on a local inference server: `run(Client(load(path)), on_step)`."""

from loopd_check.errors import (
    CacheMiss,
    Hash,
    Infer,
    InputError,
    Mismatch,
    SelfTestError,
    ToolCall,
)
lazy from loopd_check.client import Client
lazy from loopd_check.config import load
lazy from loopd_check.selftest import run

__all__ = [
    "CacheMiss",
    "Client",
    "Hash",
    "Infer",
    "InputError",
    "Mismatch",
    "SelfTestError",
    "ToolCall",
    "load",
    "run",
]
