"""The routes. Each hands its examples to a reader and renders what comes back."""

import asyncio
import reprlib
from collections.abc import Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

from dynmem.errors import DynmemError
from dynmem.example import Example
from dynmem.reader import Reader
from dynmem.result import Answer
from dynmem.web.markup import render, static_file
from dynmem.web.server import messages
from dynmem.web.server.batcher import Batcher, QueueFullError
from dynmem.web.server.guard import Guard, problem
from dynmem.web.settings import Settings
from dynmem.web.switches import Switches

# These hold nothing of a model, and a browser must load the playground before it can ask for the token.
_OPEN_PATHS = {"/", "/playground.js", "/health", "/openapi.json"}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": messages.Problem, "description": description}
    for status, description in {
        401: "The token is missing or wrong.",
        404: "No model has this name.",
        413: "The body or the batch is too large.",
        422: "The request is malformed.",
        503: "The queue is full.",
    }.items()
}


def create_app(readers: Mapping[str, Reader], settings: Settings) -> FastAPI:
    """Serve readers by name. The first answers the requests that name none."""
    app = _bare_app(settings)
    batcher = Batcher(settings.batch_size, settings.max_queue)

    def reader_named(name: str | None) -> Reader:
        reader = readers.get(next(iter(readers)) if name is None else name)
        if reader is None:
            raise HTTPException(404, f"no model has that name; there are: {', '.join(readers)}")
        return reader

    async def answer(manner: messages.Manner, examples: Sequence[Example]) -> list[Answer]:
        reader = reader_named(manner.model)
        if len(examples) > settings.max_queue:
            raise HTTPException(
                413, f"a batch holds at most {settings.max_queue:,} examples; see --max-queue"
            )
        return await batcher.answer(reader, examples, manner.options())

    @app.post("/v1/ask", response_model=messages.Result, responses=_PROBLEMS)
    async def ask(body: messages.Ask) -> Response:
        """Answer one question, with the evidence."""
        (found,) = await answer(body, [body.example()])
        return JSONResponse(found.to_dict())

    @app.post("/v1/batch", response_model=messages.Results, responses=_PROBLEMS)
    async def batch(body: messages.Batch) -> Response:
        """Answer many questions, in order."""
        examples = [record.example(f"examples.{index}") for index, record in enumerate(body.examples)]
        return JSONResponse({"results": [found.to_dict() for found in await answer(body, examples)]})

    @app.post("/v1/search", response_model=messages.Hits, responses=_PROBLEMS)
    async def search(body: messages.Search) -> Response:
        """Find the passages that bear on a question."""
        find = partial(
            reader_named(body.model).search, body.context, body.question, body.k, titles=body.titles
        )
        return JSONResponse({"hits": [hit.to_dict() for hit in await batcher.search(find)]})

    @app.get("/v1/models", responses={401: _PROBLEMS[401]})
    async def models() -> messages.Models:
        """The models that are loaded, and what each can answer."""
        described = [
            {"name": name, "network": reader.kind, "skills": reader.describe()}
            for name, reader in readers.items()
        ]
        return messages.Models.model_validate({"models": described})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers as soon as the models are loaded, however busy they are."""
        return {"status": "ok"}

    @app.get("/", include_in_schema=False)
    async def playground() -> Response:
        return HTMLResponse(render("playground.html"))

    @app.get("/playground.js", include_in_schema=False)
    async def script() -> Response:
        return Response(static_file("playground.js"), media_type="text/javascript")

    @app.post("/picture", include_in_schema=False)
    async def picture(body: messages.Draw) -> Response:
        switches = await asyncio.to_thread(Switches, body.example(), body.off)
        answers = await answer(body, switches.examples)
        return HTMLResponse(await asyncio.to_thread(switches.picture, *answers))

    return app


def _bare_app(settings: Settings) -> FastAPI:
    app = FastAPI(
        title="dynmem",
        version=version("dynmem"),
        description='A server with a token needs the header "Authorization: Bearer TOKEN" under /v1.',
        docs_url=None,  # both of these pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # its records would quote requests
        exception_handlers={DynmemError: _mistake, QueueFullError: _busy, RequestValidationError: _malformed},
    )
    app.add_middleware(Guard, settings, _OPEN_PATHS)
    return app


async def _mistake(_: Request, error: DynmemError) -> Response:
    return problem(422, str(error))


async def _busy(_: Request, __: QueueFullError) -> Response:
    return problem(503, "the queue is full; try again soon", {"Retry-After": "1"})


async def _malformed(_: Request, error: RequestValidationError) -> Response:
    """The first fault in one line. FastAPI's own reply would send the whole body back."""
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        return problem(422, f"the body is not JSON: {fault['ctx']['error']} at character {fault['loc'][1]}")
    place = [str(part) for part in fault["loc"][1:]]
    if fault["type"] == "extra_forbidden":
        return problem(422, f"there is no such key as {reprlib.repr(place[-1])}")
    if place[-2:] == ["context", "str"]:  # the first of the two types that it may have
        return problem(422, f"{'.'.join(place[:-1])}: Input should be a text or a list of texts")
    return problem(422, f"{'.'.join(place) or 'the body'}: {fault['msg']}")
