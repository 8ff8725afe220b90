"""The `serve` command."""

import webbrowser
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

import dynmem
from dynmem.cli import options as flags
from dynmem.cli.terminal import note
from dynmem.errors import DynmemError
from dynmem.folder import is_ready
from dynmem.web.settings import TOKEN_VARIABLE, Settings

DEFAULT = Settings.parse({})

Port = Annotated[int, typer.Option(metavar="P", help="The port to listen on; 0 takes any free one.")]


def serve(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL", help='The folders of trained models, or "ready".')
    ],
    host: Annotated[
        str,
        typer.Option(metavar="H", help="The address to listen on. Beyond this machine, it needs a token."),
    ] = DEFAULT.host,
    port: Port = DEFAULT.port,
    token: Annotated[
        str | None, typer.Option(envvar=TOKEN_VARIABLE, metavar="TEXT", help="What clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name that clients call it by. May be repeated."),
    ] = None,
    max_body: Annotated[int, typer.Option(metavar="BYTES", help="The largest request.")] = DEFAULT.max_body,
    max_queue: Annotated[
        int, typer.Option(metavar="N", help="The most questions that may wait.")
    ] = DEFAULT.max_queue,
    batch_size: flags.BatchSize = DEFAULT.batch_size,
    answer_model: flags.AnswerModel = None,
    reranker: flags.Reranker = None,
    device: flags.Device = "cpu",
) -> None:
    """Answer over HTTP, with a playground for the browser."""
    limits = {"max_body": max_body, "max_queue": max_queue, "batch_size": batch_size}
    settings = Settings.parse(flags.given(host=host, port=port, token=token, allow_host=allow_host, **limits))
    require_extra()
    pretrained = flags.given(answer_model=answer_model, reranker=reranker)
    ready = list(filter(is_ready, models)) or models  # with none, loading refuses the flags
    readers = {
        name: dynmem.Reader.load(folder, device=device, **pretrained if folder in ready else {})
        for name, folder in name_models(models).items()
    }
    run_server(readers, settings)


def require_extra() -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise DynmemError('serving needs the "serve" extra: in the project folder, pip install ".[serve]"')


def name_models(folders: list[str]) -> dict[str, str]:
    """Each folder under its own name, without the path: clients need not learn that."""
    named: dict[str, str] = {}
    for folder in folders:
        path = Path(folder)
        name = stem = (path.resolve() if path.name in ("", "..") else path).name
        copies = 1
        while name in named:
            copies += 1
            name = f"{stem}-{copies}"
        named[name] = folder
    return named


def run_server(readers: Mapping[str, "dynmem.Reader"], settings: Settings, browse: str | None = None) -> None:
    """Serve until Ctrl-C. `browse` is a path to open in the user's browser."""
    from dynmem.web.server.app import create_app
    from dynmem.web.server.listener import listen, new_server, url_of

    for reader in readers.values():
        reader.prepare()
    server = new_server(create_app(readers, settings))
    with listen(settings) as listener:
        note(f"Serving {', '.join(readers)} at {url_of(listener)} (Ctrl-C stops it)")
        if not settings.is_private:
            note("Other machines can connect, and plain HTTP does not hide the token or the texts.")
        if browse is not None:  # in a thread, as opening some browsers blocks until they close
            Thread(target=webbrowser.open, args=[url_of(listener) + browse], daemon=True).start()
        server.run([listener])
