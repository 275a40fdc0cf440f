"""One plain prediction, answered without FastAPI's routing, which costs more than the prediction does.

It checks with the routes' own models. Whatever it cannot answer goes on to the routes, errors included.
"""

from typing import Any
from urllib.parse import unquote_to_bytes

from ngramdb.service import schema
from ngramdb.service.engine import Engine, is_quick

#: A longer body is most likely a batch, which would be parsed here only to be parsed again by its route.
_MAX_BODY = 50_000

_JOBS: dict[tuple[str, str], tuple[str, Any]] = {
    ("GET", "/v1/predict"): ("predict", schema.PredictQuery.__pydantic_validator__),
    ("GET", "/v1/complete"): ("complete", schema.CompleteQuery.__pydantic_validator__),
    ("POST", "/v1/predict"): ("predict", schema.PredictBody.__pydantic_validator__),
    ("POST", "/v1/complete"): ("complete", schema.CompleteBody.__pydantic_validator__),
    ("POST", "/v1/edits"): ("edits", schema.EditsBody.__pydantic_validator__),
}


def answer(engine: Engine, method: str, path: str, query: bytes, body: bytes, trusted: bool) -> bytes | None:
    """The reply, as JSON."""
    found = _JOBS.get((method, path))
    if not found or len(body) > _MAX_BODY:
        return None
    job, validator = found
    try:
        request = (
            validator.validate_python(_fields(query)) if method == "GET" else validator.validate_json(body)
        )
    except ValueError:
        return None
    options = vars(request)
    if not is_quick(options) or (method == "POST" and "texts" in request.model_fields_set):
        return None
    options.pop("texts", None)
    return engine.suggest_now(job, options.pop("text"), options, trusted)


def _fields(query: bytes) -> dict[str, str]:
    """As `parse_qsl`, but quicker. An escaped name matches no option, so the routes take it."""
    fields = {}
    for pair in query.replace(b"+", b" ").split(b"&"):
        name, _, value = pair.partition(b"=")
        fields[name.decode()] = (unquote_to_bytes(value) if b"%" in value else value).decode()
    return fields
