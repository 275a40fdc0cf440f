"""Puts the service together."""

import asyncio
import atexit
import gc
import os
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from types import FrameType
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ngramdb.service.engine import Engine
from ngramdb.service.failures import Refusal
from ngramdb.service.metrics import Metrics
from ngramdb.service.middleware import Middleware
from ngramdb.service.replies import refuse
from ngramdb.service.routes import router, trusted_router
from ngramdb.service.settings import GRACE_SECONDS, ServiceSettings

_STATIC = Path(__file__).with_name("static")
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
    # Other sites import the bar's modules. One that is not allowed to call can then be told so.
    "access-control-allow-origin": "*",
}


class PageFiles(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_PAGE_HEADERS)
        return response


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """The middleware checks the token, so FastAPI does not know of it."""
        described = super().openapi()
        described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        described["security"] = [{}, {"token": []}]
        return described


def create_app(settings: ServiceSettings) -> ASGIApp:
    engine, metrics = Engine(settings), Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        _close_after_grace(engine)
        yield
        engine.close()
        atexit.register(os._exit, 0)  # Granian's threads can panic if they outlive the interpreter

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
    api.include_router(trusted_router)
    page = PageFiles(directory=_STATIC)
    api.mount("/static", page)

    async def index(request: Request) -> Response:
        return await page.get_response("index.html", request.scope)

    api.add_route("/", index, include_in_schema=False)
    metrics.routes = {
        "/",
        *(getattr(route, "path", "") for route in (*router.routes, *trusted_router.routes)),
    }

    app: ASGIApp = Middleware(api, engine, metrics)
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


def _close_after_grace(engine: Engine) -> None:
    """Granian waits for every request before it stops. Closing the workers ends those that hang, with 503."""
    loop, stop_server = asyncio.get_running_loop(), signal.getsignal(signal.SIGTERM)

    def on_signal(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(loop.call_later, GRACE_SECONDS, engine.close)
        if callable(stop_server):
            stop_server(number, frame)

    signal.signal(signal.SIGTERM, on_signal)


async def _wrong_option(_: Request, error: RequestValidationError) -> Response:
    """One line, without the copy of the input that FastAPI would add."""
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return refuse(Refusal(422, f"the body is not valid JSON: {first['ctx']['error']}"))
    name = ".".join(map(str, first["loc"][1:]))[:40] or first["loc"][0]
    said = first["msg"].removeprefix("Value error, ")
    return refuse(Refusal(422, f"{name}: {said[0].lower()}{said[1:]}"))


async def _wrong_request(_: Request, error: HTTPException) -> Response:
    message = f"{error.detail.lower()}; /openapi.json describes the routes"
    return refuse(Refusal(error.status_code, message), dict(error.headers or {}))
