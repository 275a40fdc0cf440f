"""One plain prediction, answered without FastAPI's routing, which costs more than the prediction does.

It checks with the routes' own models. Whatever it cannot answer goes on to the routes, errors included.
"""

from typing import Any
from urllib.parse import unquote_to_bytes

from starlette.types import Scope

from ngramdb.service import schema
from ngramdb.service.engine import Engine

_JOBS: dict[tuple[str, str], tuple[str, Any]] = {
    ("GET", "/v1/predict"): ("predict", schema.PredictQuery.__pydantic_validator__),
    ("GET", "/v1/complete"): ("complete", schema.CompleteQuery.__pydantic_validator__),
    ("POST", "/v1/predict"): ("predict", schema.PredictBody.__pydantic_validator__),
    ("POST", "/v1/complete"): ("complete", schema.CompleteBody.__pydantic_validator__),
}


def answer(engine: Engine, scope: Scope, body: bytes | None, trusted: bool) -> dict[str, Any] | None:
    found = _JOBS.get((scope["method"], scope["path"]))
    if not found:
        return None
    job, validator = found
    try:
        if body is None:
            request = validator.validate_python(_fields(scope["query_string"]))
        else:
            request = validator.validate_json(body)
    except ValueError:
        return None
    if request.semantic or (body and "texts" in request.model_fields_set):
        return None
    return engine.plain(job, request.text, request, trusted)


def _fields(query: bytes) -> dict[str, str]:
    """As `parse_qsl`, in a third of its time. An escaped name matches no option, so the routes take it."""
    fields = {}
    for pair in query.replace(b"+", b" ").split(b"&"):
        name, _, value = pair.partition(b"=")
        fields[name.decode()] = (unquote_to_bytes(value) if b"%" in value else value).decode()
    return fields
