"""The API. Each route takes a query string or JSON, calls the engine, and says what it returns."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from ngramdb.service import metrics, schema
from ngramdb.service.engine import Engine
from ngramdb.service.replies import reply

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schema.Problem, "description": description}
    for status, description in {
        400: "The request cannot be read.",
        401: "The token is wrong, or this route needs it.",
        403: "The Host or the Origin is not allowed.",
        409: "The store, as it stands, cannot do this.",
        413: "The body is too large.",
        415: "The body is not JSON.",
        422: "An option is wrong, or past its limit.",
        429: "The queue of slow requests is full.",
        503: "The service, or the process doing the work, was stopped.",
    }.items()
}

router = APIRouter(responses=_PROBLEMS)


def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _suggest(request: Request, job: str, options: Any) -> Response:
    many = "texts" in options.model_fields_set
    texts = options.texts if many else [options.text]
    results = await _engine(request).suggest(job, texts, options, request["trusted"])
    return reply({"results": results} if many else results[0])


@router.get("/v1/predict", response_model=schema.Suggested)
async def predict(request: Request, options: Annotated[schema.PredictQuery, Query()]) -> Response:
    """The best next words after whole words."""
    return await _suggest(request, "predict", options)


@router.post("/v1/predict", response_model=schema.Suggested | schema.Batch)
async def predict_json(request: Request, options: schema.PredictBody) -> Response:
    """The best next words after `text`, or after each of `texts`."""
    return await _suggest(request, "predict", options)


@router.get("/v1/complete", response_model=schema.Suggested)
async def complete(request: Request, options: Annotated[schema.CompleteQuery, Query()]) -> Response:
    """The best words while typing. Each `word` takes the place of its `replaces`, at the end of the text."""
    return await _suggest(request, "complete", options)


@router.post("/v1/complete", response_model=schema.Suggested | schema.Batch)
async def complete_json(request: Request, options: schema.CompleteBody) -> Response:
    """The best words while typing `text`, or each of `texts`."""
    return await _suggest(request, "complete", options)


@router.get("/v1/generate", response_model=schema.Generated)
async def generate(request: Request, options: Annotated[schema.GenerateQuery, Query()]) -> Response:
    """Markov-chain text that continues a prompt."""
    texts = await _engine(request).slow.ask("generate", **vars(options) | {"count": options.count or 1})
    return reply({"text": texts[0], "texts": texts})


@router.post("/v1/generate", response_model=schema.Generated)
async def generate_json(request: Request, options: schema.GenerateBody) -> Response:
    """Markov-chain text that continues a prompt."""
    return await generate(request, options)


@router.get("/v1/score", response_model=schema.Scored)
async def score(request: Request, options: Annotated[schema.ScoreQuery, Query()]) -> Response:
    """A text's log probability, token by token."""
    return reply(await _engine(request).slow.ask("score", **vars(options)))


@router.post("/v1/score", response_model=schema.Scored)
async def score_json(request: Request, options: schema.ScoreBody) -> Response:
    """A text's log probability, token by token."""
    return await score(request, options)


@router.post("/v1/learn", response_model=schema.Learned)
async def learn(request: Request, options: schema.LearnBody) -> Response:
    """Learn each line of a text. Only for a trusted caller."""
    return reply({"learned": await asyncio.to_thread(_engine(request).store.learn, options.text)})


@router.post("/v1/forget", response_model=schema.Forgotten)
async def forget(request: Request, options: schema.ForgetBody) -> Response:
    """Erase a learned word or phrase, or all of them. Only for a trusted caller."""
    return reply({"forgotten": await asyncio.to_thread(_engine(request).store.forget, **vars(options))})


@router.get("/v1/info", response_model=schema.Info)
async def info(request: Request) -> Response:
    """The store's sources, settings and sizes."""
    return reply(await _engine(request).info(request["trusted"]))


@router.get("/healthz", response_model=schema.Health)
async def health(request: Request) -> Response:
    """Whether predictions are being answered, and what this caller may ask for."""
    return reply(_engine(request).health(request["trusted"]))


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def read_metrics(request: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(request.app.state.metrics.text(), media_type=metrics.CONTENT_TYPE)
