"""Converting a command's arguments, without pydantic where they need none.

typer has pydantic convert each parameter, even one that is absent or text. Loading it makes a
short command take half as long again.
"""

from typing import Any, override

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup


class _Converter:
    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        wanted = param.type_descriptor
        if value is None or type(value) is wanted.annotation or value in (wanted.choices or ()):
            return value
        if wanted.is_variadic and wanted.item_type is str:
            return list(value)
        try:
            return type(param).get_runtime_param(param).coerce(value, param=param, ctx=ctx)
        except BadParameter as error:
            error.message = _complaint(value, param) or error.message.removeprefix("Value error, ")
            raise


def _complaint(value: str, param: Any) -> str | None:
    """For a number. pydantic's own words name neither the value nor the whole range."""
    if noun := {int: "a whole number", float: "a number"}.get(param.type_descriptor.annotation):
        limits = f"from {param.min} to {param.max}" if param.max else f"of at least {param.min}"
        return f"{value!r} is not {noun} {limits}"
    return None


def _sparing(parameters: list[Any]) -> list[Any]:
    for parameter in parameters:
        parameter.get_runtime_param = _Converter
    return parameters


class Command(TyperCommand):
    @override
    def get_params(self, ctx: Any) -> list[Any]:
        return _sparing(super().get_params(ctx))


class Group(TyperGroup):
    @override
    def get_params(self, ctx: Any) -> list[Any]:
        return _sparing(super().get_params(ctx))
