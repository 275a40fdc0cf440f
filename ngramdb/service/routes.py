"""The API. Each route takes a query string or JSON, calls the engine, and says what it returns."""

import asyncio
from collections.abc import Awaitable
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Depends, Query, Request, Response

from ngramdb.service import metrics, schema
from ngramdb.service.engine import Engine
from ngramdb.service.failures import Refusal, needs_token
from ngramdb.service.replies import reply

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schema.Problem, "description": description}
    for status, description in {
        400: "The request cannot be read.",
        401: "The token is wrong, or this request needs it.",
        403: "The Host or the Origin is not allowed.",
        408: "The body did not arrive in time.",
        409: "The store, as it stands, cannot do this.",
        413: "The body is too large.",
        415: "The body is not JSON.",
        422: "An option is wrong, or past its limit.",
        429: "The queue of slow requests is full.",
        503: "The service or the process doing the work was stopped, or the search cache is being built.",
    }.items()
}
# The server refuses these itself, with no body.
_PROBLEMS[414] = {"description": "The URL is too long. Send the text as JSON, with POST."}
_PROBLEMS[431] = {"description": "The headers are too large."}


async def _require_trust(request: Request) -> None:
    if not request["trusted"]:
        raise needs_token("the corpus's text, like learned text,")


router = APIRouter(responses=_PROBLEMS)
trusted_router = APIRouter(responses=_PROBLEMS, dependencies=[Depends(_require_trust)])


def _engine(request: Request) -> Engine:
    engine: Engine = request.app.state.engine
    return engine


async def _while_wanted(request: Request, work: Awaitable[Any]) -> Any:
    """Stops the work if the caller hangs up, so that the next request does not wait behind it."""
    working, leaving = asyncio.ensure_future(work), asyncio.ensure_future(_hang_up(request))
    try:
        await asyncio.wait((working, leaving), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Refusal(400, "the connection closed before the reply was ready")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()


async def _hang_up(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _suggest(request: Request, job: str, asked: schema.Options) -> Response:
    options, is_batch = dict(asked), "texts" in asked.model_fields_set
    text, texts = options.pop("text"), options.pop("texts", [])
    results = await _engine(request).suggest(job, texts if is_batch else [text], options, request["trusted"])
    return reply({"results": list(map(orjson.Fragment, results))} if is_batch else results[0])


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


@router.post("/v1/edits", response_model=schema.Edits)
async def edits(request: Request, options: schema.EditsBody) -> Response:
    """The best words at a caret anywhere in a text, each with the `edit` that puts it in."""
    return await _suggest(request, "edits", options)


@router.get("/v1/generate", response_model=schema.Generated)
async def generate(request: Request, options: Annotated[schema.GenerateQuery, Query()]) -> Response:
    """Markov-chain text that continues a prompt."""
    texts = await _while_wanted(request, _engine(request).generate(dict(options), request["trusted"]))
    return reply({"text": texts[0], "texts": texts})


@router.post("/v1/generate", response_model=schema.Generated)
async def generate_json(request: Request, options: schema.GenerateBody) -> Response:
    """Markov-chain text that continues a prompt."""
    return await generate(request, options)


@router.get("/v1/score", response_model=schema.Scored)
async def score(request: Request, options: Annotated[schema.ScoreQuery, Query()]) -> Response:
    """A text's log probability, token by token."""
    return reply(await _engine(request).score(dict(options), request["trusted"]))


@router.post("/v1/score", response_model=schema.Scored)
async def score_json(request: Request, options: schema.ScoreBody) -> Response:
    """A text's log probability, token by token."""
    return await score(request, options)


@trusted_router.post("/v1/learn", response_model=schema.Learned)
async def learn(request: Request, options: schema.LearnBody) -> Response:
    """Learn each line of a text. Only for a trusted caller."""
    return reply({"learned": await _engine(request).personal.call("learn", **dict(options))})


@trusted_router.get("/v1/learned", response_model=schema.LearnedPage)
async def learned(request: Request, options: Annotated[schema.LearnedQuery, Query()]) -> Response:
    """A page of the learned phrases, oldest first. Only for a trusted caller."""
    return reply(await _engine(request).personal.call("learned_page", **dict(options)))


@trusted_router.post("/v1/forget", response_model=schema.Forgotten)
async def forget(request: Request, options: schema.ForgetBody) -> Response:
    """Erase a learned word or phrase, or all of them. Only for a trusted caller."""
    return reply({"forgotten": await _engine(request).personal.call("forget", **dict(options))})


@trusted_router.get("/v1/search", response_model=schema.Matches)
async def search(request: Request, options: Annotated[schema.SearchQuery, Query()]) -> Response:
    """A pattern's count in each source, and the lines that it occurs in. Only for a trusted caller."""
    return reply(await _engine(request).ask_text("search", dict(options)))


@trusted_router.post("/v1/search", response_model=schema.Matches)
async def search_json(request: Request, options: schema.SearchBody) -> Response:
    """A pattern's count in each source, and the lines that it occurs in. Only for a trusted caller."""
    return await search(request, options)


@trusted_router.get("/v1/top", response_model=schema.Ranking)
async def top(request: Request, options: Annotated[schema.TopQuery, Query()]) -> Response:
    """The commonest n-grams, a source's keywords, or a word's collocates. Only for a trusted caller."""
    return reply(await _engine(request).ask_text("top", dict(options)))


@trusted_router.post("/v1/top", response_model=schema.Ranking)
async def top_json(request: Request, options: schema.TopBody) -> Response:
    """The commonest n-grams, a source's keywords, or a word's collocates. Only for a trusted caller."""
    return await top(request, options)


@router.get("/v1/info", response_model=schema.Info | schema.PublicInfo)
async def info(request: Request) -> Response:
    """The store's sources, settings and sizes. Names and paths are only for a trusted caller."""
    return reply(await _engine(request).info(request["trusted"]))


@router.get("/healthz", response_model=schema.Health)
async def health(request: Request) -> Response:
    """Whether predictions are being answered, and what this caller may ask for."""
    return reply(_engine(request).health(request["trusted"]))


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
async def read_metrics(request: Request) -> Response:
    """Prometheus metrics, summed over the workers."""
    return Response(request.app.state.metrics.text(), media_type=metrics.CONTENT_TYPE)
