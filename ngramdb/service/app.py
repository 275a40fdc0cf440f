"""Puts the service together."""

import gc
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from ngramdb.service.engine import Engine
from ngramdb.service.failures import Refusal
from ngramdb.service.gate import Gate
from ngramdb.service.metrics import Metrics
from ngramdb.service.replies import refuse
from ngramdb.service.routes import router
from ngramdb.service.settings import Settings

_STATIC = Path(__file__).with_name("static")
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The gate checks the token, out of FastAPI's sight. Whether one is needed depends on the address."""
        described = super().openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{}, {"token": []}]
        return described


def create_app(settings: Settings) -> ASGIApp:
    engine, metrics = Engine(settings), Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Gate]]:
        yield {"gate": gate}  # for `protocol`
        engine.close()

    api = Api(
        title="ngramdb",
        summary="Next-word prediction from n-gram counts.",
        version=version("ngramdb"),
        lifespan=lifespan,
        docs_url=None,  # both viewers load their scripts from elsewhere
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "logs": False},  # either would carry typed text
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _wrong_option, HTTPException: _wrong_request},
    )
    api.state.engine, api.state.metrics = engine, metrics
    api.include_router(router)
    _add_file(api, "/", _STATIC / "index.html")
    for file in _STATIC.iterdir():
        if file.suffix in (".css", ".js"):
            _add_file(api, f"/static/{file.name}", file)
    metrics.routes = {"/", *(getattr(route, "path", "") for route in router.routes)}

    gate = Gate(api, engine, metrics)
    app: ASGIApp = gate
    if settings.origins:
        app = CORSMiddleware(
            app,
            allow_origins=settings.origins,
            allow_methods=("GET", "POST"),
            allow_headers=("authorization",),
            allow_private_network=True,
        )
    engine.start()
    gc.freeze()  # or each full collection would walk all that was imported, while requests wait
    return app


def _add_file(api: FastAPI, path: str, file: Path) -> None:
    """A route for each file, so that no request names a path on disk."""
    content = file.read_bytes()

    async def serve(_: Request) -> Response:
        return Response(content, headers=_PAGE_HEADERS, media_type=_TYPES[file.suffix])

    api.add_route(path, serve, include_in_schema=False)


async def _wrong_option(_: Request, error: RequestValidationError) -> Response:
    """One line, without the copy of the input that FastAPI would add."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return refuse(Refusal(422, f"the body is not valid JSON: {first['ctx']['error']}"))
    name = ".".join(map(str, first["loc"][1:]))[:40] or first["loc"][0]
    said = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        said = "there is no such option; /openapi.json lists them"
    return refuse(Refusal(422, f"{name}: {said[0].lower()}{said[1:]}"))


async def _wrong_request(_: Request, error: HTTPException) -> Response:
    message = f"{error.detail.lower()}; /openapi.json describes the routes"
    return refuse(Refusal(error.status_code, message), dict(error.headers or {}))
