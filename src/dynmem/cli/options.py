"""Flags that commands share, and the training flags, which are made from `Config`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from dynmem.config import Config
from dynmem.errors import DynmemError

ModelFolder = Annotated[
    str, typer.Argument(metavar="MODEL", help='The folder of a trained model, or "ready".')
]
Context = Annotated[
    list[str],
    typer.Option(
        metavar="FILE", help="A document or a folder of them, or - for standard input. May be repeated."
    ),
]
DataFiles = Annotated[list[str], typer.Argument(metavar="DATA", help="Files of examples.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Device = Annotated[str, typer.Option(metavar="DEVICE", help=Config.model_fields["device"].description)]
BatchSize = Annotated[int | None, typer.Option(min=1, metavar="N", help="Examples to answer at a time.")]
MinConfidence = Annotated[
    float | None,
    typer.Option(metavar="X", help="Decline below this confidence, in place of the model's own judgement."),
]
RunnersUp = Annotated[int, typer.Option(metavar="N", help="List this many of the next best answers.")]
AnswerModel = Annotated[
    str | None,
    typer.Option(metavar="NAME|FOLDER", help="ready: a copy of its answer model, in place of the download."),
]
Reranker = Annotated[
    str | None,
    typer.Option(metavar="NAME|FOLDER", help="ready: a pretrained cross-encoder that helps rank passages."),
]

_METAVARS = {int: "N", float: "X", str: "TEXT", list[str]: "TEXT"}


def given(**flags: Any) -> dict[str, Any]:
    """The flags that the user set: the library keeps the defaults of the rest."""
    return {name: value for name, value in flags.items() if value is not None}


def with_config_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer a flag for each field of `Config` in place of the command's `**options`."""
    flags = {name: _flag(name, field) for name, field in Config.model_fields.items()}
    return replace_parameter(command, "options", flags)


def replace_parameter(command: Callable[..., None], name: str, flags: dict[str, Any]) -> Callable[..., None]:
    """Put flags, by name and annotation, in the place of one parameter of a command's signature."""
    signature = inspect.signature(command)
    parameters, place = list(signature.parameters.values()), list(signature.parameters).index(name)
    parameters[place : place + 1] = [
        inspect.Parameter(flag, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for flag, annotation in flags.items()
    ]
    vars(command)["__signature__"] = signature.replace(parameters=parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _flag(name: str, field: FieldInfo) -> Any:
    """Typer only converts the value. `Config` checks it, with the same message as in Python."""
    kind: Any = field.annotation
    if get_origin(kind) in (Union, UnionType):
        kind = next(part for part in get_args(kind) if part is not NoneType)
    choices = get_args(kind) if get_origin(kind) is Literal else ()
    if choices:
        kind = type(choices[0])

    flag, default = name.replace("_", "-"), field.default
    declaration = f"--{flag}"
    if kind is bool:
        declaration += f"/--no-{flag}"
        default = {True: flag, False: f"no-{flag}", None: None}[default]
    description = field.description if default is None else f"{field.description}  [default: {default}]"
    metavar = "|".join(map(str, choices)) or _METAVARS.get(kind)
    return Annotated[kind | None, typer.Option(declaration, metavar=metavar, help=description)]


def check_page_path(path: Path) -> None:
    """A slip shows before long work, and costs no data."""
    if path.is_dir() or not path.parent.is_dir():
        raise DynmemError(f"{path}: --html needs the name of a file, in a folder that exists")
    if path.is_file() and path.stat().st_size and path.suffix.lower() not in (".html", ".htm"):
        raise DynmemError(f"{path}: the page would replace this file; choose a name that ends in .html")
