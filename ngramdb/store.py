"""The Python API. Each command has a twin here, which checks its input and hands the work on.

The heavy libraries are imported by the methods that need them, so that predicting starts quickly.
"""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack, overload

from ngramdb import options
from ngramdb.config import Config, PathLike, expand
from ngramdb.errors import UsageError, check_str, check_unicode
from ngramdb.files import Files
from ngramdb.generation.options import DECLARED, Keywords, Options
from ngramdb.index import model_file
from ngramdb.loader import Loader, check_exists
from ngramdb.model.predictor import Predictor
from ngramdb.model.shares import Weights
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import FILTER, KNESER_NEY, MAX_K, METHOD, METHODS, MIN_SCORE, K, checked
from ngramdb.personal import Personal
from ngramdb.progress import Progress

if TYPE_CHECKING:
    from ngramdb.corpus.cache import StoredText, StoredTexts
    from ngramdb.corpus.corpus import Corpus
    from ngramdb.database.queries import Result
    from ngramdb.semantic.ranker import Ranker

Paths = PathLike | Iterable[PathLike]
#: Strings, or a pandas, Polars or Arrow column or table.
Texts = Iterable[str | None] | Any

TEMPORARY = ":memory:"


class Store:
    """A store on disk. It follows the file: another process's ingest or learning shows at the next call.

    `ngramdb.open` makes one with the settings of `ngramdb.toml` and the NGRAMDB_* variables. `filter` is the
    level for calls that name none. `loader` keeps the model in step with the files.
    """

    def __init__(
        self,
        path: PathLike,
        config: Config | None = None,
        progress: Progress | None = None,
        *,
        semantic: bool | str = False,
        filter: str | None = None,
        loader: Loader | None = None,
    ) -> None:
        if path == TEMPORARY:
            raise UsageError(
                f'a temporary store is made by ngramdb.open("{TEMPORARY}", create=True); '
                f"for a file of that name, write ./{TEMPORARY}"
            )
        self.files = Files(expand(options.STORE.check(path)))
        self.config = config or Config()
        self.progress = progress
        self.semantic = semantic
        self._filter: str = self.config.get(FILTER) if filter is None else FILTER.check(filter)
        self._loader = loader or Loader(self.files, self.config, progress)
        self._personal = Personal(self.files)
        self._ranker: Ranker | None = None
        self._delete_files: Callable[[], object] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy opens the same files, with the same settings. It reports no progress."""
        return partial(Store, semantic=self.semantic, filter=self._filter), (self.path, self.config)

    @property
    def path(self) -> Path:
        return self.files.store

    @property
    def semantic_model(self) -> str:
        """The model that semantic calls use: its name on the hub, or the full path of its folder."""
        if isinstance(self.semantic, bool) or not self.semantic:
            name: str = self.config.get(options.SEMANTIC_MODEL)
            folder = self.config.path(name)
        else:
            name, folder = str(self.semantic), expand(self.semantic)
        return str(folder.resolve()) if folder.is_dir() else name

    def predictor(self, profile: str | None = None, weights: Weights | None = None) -> Predictor:
        """The model as the files stand now."""
        return self._loader.predictor(profile, weights)

    @property
    def is_mixed(self) -> bool:
        return self._loader.recipe.is_mixed

    def shares(self, weights: Weights | None = None) -> dict[str, float]:
        """Each mixed store's share, by name, in a call with these `weights`. Empty if none is mixed in."""
        return dict(zip(self._loader.recipe.stores, self.predictor(weights=weights).shares, strict=False))

    def close(self) -> None:
        """Unmap the index, and delete a temporary store. No lock is held between calls."""
        self._ranker = None
        self._loader.close()
        vars(self).pop("_texts", None)
        if self._delete_files:
            self._delete_files()

    # Building

    def ingest(
        self,
        paths: Paths = (),
        *,
        texts: Texts | None = None,
        source: str | None = None,
        sample: float | None = None,
        seed: int | None = None,
        order: int | None = None,
        tokens: str | None = None,
        min_count: int | Iterable[int] | None = None,
        unit: str | None = None,
        field: str | None = None,
        count_field: str | None = None,
        counts: bool | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        strip: str | None = None,
        exclude: list[str] | None = None,
        memory: str | int | None = None,
        cluster: str | None = None,
        scratch: PathLike | None = None,
        parquet: PathLike | None = None,
        discard_edits: bool = False,
    ) -> dict[str, Any]:
        """Count files, folders, globs, URLs or `-` into the store. Returns `info`, with what was `ingested`.

        `texts` stands in for paths: any strings, or a pandas, Polars or Arrow column or table.
        Each row counts as many times as its `count_field` says. With `counts`, rows are n-grams.
        `cluster` is a Dask scheduler's address, `local` or `off`. With `parquet`, the counts go to a
        data set in that folder, and the store is left alone.
        """
        given = checked(Store.ingest, locals()) | _as_option(texts)
        if parquet:
            from ngramdb.ingest import dataset

            return dataset.ingest(self.files, _as_list(paths), given, self.config, self.progress)
        model_file.check_not_model(self.path)
        from ngramdb.ingest import pipeline

        return pipeline.ingest(self.files, _as_list(paths), given, self.config, self.progress)

    def remove(
        self,
        source: str,
        *,
        memory: str | int | None = None,
        cluster: str | None = None,
        scratch: PathLike | None = None,
        discard_edits: bool = False,
    ) -> dict[str, Any]:
        """Take one source's counts out again."""
        given = checked(Store.remove, locals())
        check_exists(self.files)
        model_file.check_not_model(self.path)
        from ngramdb.ingest import pipeline

        return pipeline.remove(self.files, source, given, self.config, self.progress)

    # Suggesting

    def predict(
        self,
        text: str,
        k: int = K.default,
        *,
        method: str = METHOD.default,
        filter: str | None = None,
        personal: bool = True,
        profile: str | None = None,
        weights: Weights | None = None,
        min_score: float = MIN_SCORE.default,
        capitals: bool = True,
        semantic: bool | None = None,
    ) -> list[Suggestion]:
        """The best next words after whole words. `personal=False` leaves learned text out.

        `semantic` ranks by the meaning of the whole text too. None follows the store, for kneser-ney.
        """
        level = self._check_query(text, k, method, filter)
        predictor = self._loader.predictor(profile, weights)
        if semantic or (semantic is None and self.semantic and method == KNESER_NEY):
            found = self._semantic(method).predict(predictor, text, k, level, personal, capitals)
        else:
            found = predictor.predict(text, k, method, level, personal, capitals)
        return found if min_score == 0 else _at_least(found, min_score)

    def complete(
        self,
        text: str,
        k: int = K.default,
        *,
        method: str = METHOD.default,
        filter: str | None = None,
        personal: bool = True,
        profile: str | None = None,
        weights: Weights | None = None,
        min_score: float = MIN_SCORE.default,
        capitals: bool = True,
        phrases: bool = False,
        whole: bool = False,
        semantic: bool | None = None,
    ) -> list[Suggestion]:
        """The best words while typing: a last word with nothing after it is a prefix.

        With `phrases`, the phrase that saves most keys on average comes after the k words.
        With `whole`, the suggestions are the commonest whole records that start as the text does.
        """
        level = self._check_query(text, k, method, filter)
        predictor = self._loader.predictor(profile, weights)
        if whole:
            if phrases or semantic:
                raise UsageError("whole entries are ranked by count alone; leave out phrases and semantic")
            name = next(iter(self._loader.recipe.stores)) if predictor.shares else ""
            return _at_least(self._text.entries(predictor.allowed(level), text, k, name), min_score)
        if semantic or (semantic is None and self.semantic and method == KNESER_NEY):
            found = self._semantic(method).complete(predictor, text, k, level, personal, capitals)
        else:
            found = predictor.complete(text, k, method, level, personal, capitals)
        if phrases:
            found += predictor.phrase(text, found, level, capitals)
        return found if min_score == 0 else _at_least(found, min_score)

    @overload
    def generate(self, text: str = "", *, count: None = None, **keywords: Unpack[Keywords]) -> str: ...
    @overload
    def generate(self, text: str = "", *, count: int, **keywords: Unpack[Keywords]) -> list[str]: ...

    def generate(
        self,
        text: str = "",
        *,
        length: int | None = None,
        count: int | None = None,
        seed: int | None = None,
        order: int | None = None,
        method: str = options.GENERATE_METHOD.default,
        temperature: float = options.TEMPERATURE.default,
        top_k: int | None = None,
        top_p: float | None = None,
        containing: str | None = None,
        novel: bool = False,
        min_words: int | None = None,
        max_chars: int | None = None,
        filter: str | None = None,
        weights: Weights | None = None,
    ) -> str | list[str]:
        """The prompt and `length` more tokens, or the rest of its sentence. With `count`, a list of such."""
        arguments = locals()
        changed = {}
        for name, unset in _GENERATION_DEFAULTS:  # a sentence takes microseconds, so defaults are not checked
            if arguments[name] is not unset:
                changed[name] = DECLARED[name].check(arguments[name])
        chosen = Options(**changed) if changed else _USUAL_GENERATION
        check_str("text", text)
        chosen.check_size(text)
        corpora = self._texts.if_kept() if chosen.novel else ()
        texts = _generator()(
            self._loader.predictor(None, weights), text, chosen, filter or self._filter, corpora
        )
        return texts[0] if count is None else texts

    # Teaching

    def learn(self, text: str, *, profile: str | None = None) -> int:
        """Learn each line of the text as a phrase. Returns how many there were."""
        check_exists(self.files)
        return self._profile(profile).learn(text)

    def learned(self, *, profile: str | None = None) -> list[str]:
        """Every learned phrase, oldest first."""
        check_exists(self.files)
        return [phrase for _, phrase, _ in self._profile(profile).phrases()[1]]

    def forget(self, text: str | None = None, *, all: bool = False, profile: str | None = None) -> int:
        """Erase a word or phrase wherever it was learned, or `all` that was. Returns the phrases changed."""
        if options.ALL.check(all) == (text is not None):
            raise UsageError("give either the word or phrase to forget, or --all for everything")
        return self._profile(profile).forget(text)

    def block(self, word: str) -> None:
        """Never offer this word, unless the filter is off. A `*` in it stands for any characters."""
        check_exists(self.files)
        self._personal.rule(word, blocked=True)

    def allow(self, word: str) -> None:
        """Offer this word although a list, or `block`, names it."""
        check_exists(self.files)
        self._personal.rule(word, blocked=False)

    def rules(self) -> dict[str, list[str]]:
        """The words given to `block` and to `allow`."""
        rules = sorted(self._personal.rules().items())
        return {
            "blocked": [word for word, blocked in rules if blocked],
            "allowed": [word for word, blocked in rules if not blocked],
        }

    def refit(
        self,
        paths: Paths = (),
        *,
        texts: Texts | None = None,
        words: int = options.REFIT_WORDS.default,
        unit: str | None = None,
        field: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        strip: str | None = None,
    ) -> dict[str, Any]:
        """Fit the `shares` of mixed stores to held-out files, and keep them beside the store.

        With nothing mixed in, or in a semantic store, fit semantic ranking's `weights`. The `accuracy` of the
        counts, the shipped weights and refitted ones is measured on words held back.
        """
        given = checked(Store.refit, locals()) | _as_option(texts)
        paths = _held_out(paths, texts, "refit")
        from ngramdb.refitting import refit

        ranker = self._semantic() if self.semantic or not self.is_mixed else None
        return refit(self._loader, self._texts, ranker, paths, given, self.config, self.progress)

    # Measuring

    def score(
        self,
        text: str,
        *,
        method: str = METHOD.default,
        start: bool = True,
        end: bool = True,
        weights: Weights | None = None,
    ) -> dict[str, Any]:
        """The `log10` probability of each of the `tokens` and of them all, and their `perplexity`."""
        check_str("text", text)
        METHOD.check(method)
        from ngramdb.evaluation.score import score

        return score(self.predictor(weights=weights).model, text, method, start, end)

    def score_lines(
        self,
        lines: Iterable[str],
        *,
        method: str = METHOD.default,
        start: bool = True,
        end: bool = True,
        weights: Weights | None = None,
    ) -> Iterator[dict[str, Any]]:
        """The `logprob`, `tokens`, `perplexity` and `oov` of each line, one at a time: `score --batch`."""
        METHOD.check(method)
        from ngramdb.evaluation.score import score_lines

        return score_lines(self.predictor(weights=weights).model, _strings(lines), method, start, end)

    @overload
    def logprob(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        method: str = ...,
        start: bool = ...,
        end: bool = ...,
        weights: Weights | None = ...,
    ) -> float: ...
    @overload
    def logprob(
        self,
        text: Iterable[str],
        *,
        method: str = ...,
        start: bool = ...,
        end: bool = ...,
        weights: Weights | None = ...,
    ) -> list[float]: ...

    def logprob(
        self,
        text: str | Iterable[str],
        *,
        method: str = METHOD.default,
        start: bool = True,
        end: bool = True,
        weights: Weights | None = None,
    ) -> float | list[float]:
        """A line's log10 probability, or a list of those of many lines.

        `start` and `end` say whether a line opens a record, and whether the end of that is scored.
        """
        if method not in METHODS:
            METHOD.check(method)
        predictor = self._loader.predictor(None, weights)
        if isinstance(text, str):
            return predictor.logprob(str(text), method, start, end)
        if not isinstance(text, Iterable) or isinstance(text, bytes):
            check_str("text", text)
        return predictor.logprobs(_strings(text), method, start, end)

    def evaluate(
        self,
        paths: Paths = (),
        k: int = K.default,
        *,
        texts: Texts | None = None,
        words: int | None = None,
        seed: int = options.EVALUATE_SEED.default,
        method: str = METHOD.default,
        filter: str | None = None,
        weights: Weights | None = None,
        unit: str | None = None,
        field: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        strip: str | None = None,
        exclude: list[str] | None = None,
    ) -> dict[str, Any]:
        """Figures for held-out files together, and for each under `files`. Learned text takes no part.

        Perplexity covers every token. Accuracy and keystrokes cover an even sample of `words` words.
        """
        given = checked(Store.evaluate, locals()) | _as_option(texts)
        paths = _held_out(paths, texts, "evaluate")
        given.setdefault("words", options.SEMANTIC_WORDS_TRIED if self.semantic else options.WORDS_TRIED)
        asked = {"method": given["method"], "semantic": bool(self.semantic), "personal": False}
        predict, complete = (
            partial(each, filter=filter, weights=weights, **asked) for each in (self.predict, self.complete)
        )
        index = self.predictor(weights=weights).model
        if self.is_mixed:
            asked["shares"] = self.shares(weights)
        from ngramdb.corpus.overlap import ingested
        from ngramdb.evaluation.evaluate import Subject
        from ngramdb.evaluation.reports import evaluation_report

        model = Subject(index, given["method"], predict, complete, given["k"])
        seen = partial(ingested, index, self._texts)
        return asked | evaluation_report(model, seen, self.files, paths, given, self.config, self.progress)

    def study(
        self,
        paths: Paths = (),
        *,
        texts: Texts | None = None,
        orders: Iterable[int] = options.ORDERS.default,
        samples: Iterable[float] = options.SAMPLES.default,
        order: int | None = None,
        holdout: float = options.HOLDOUT.default,
        words: int = options.STUDY_WORDS.default,
        seed: int | None = None,
        chart: PathLike | None = None,
        tokens: str | None = None,
        min_count: int | Iterable[int] | None = None,
        unit: str | None = None,
        field: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        strip: str | None = None,
        exclude: list[str] | None = None,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """Accuracy, build time and size `by_order`, `by_sample` and `by_source`, with `advice`.

        The builds go to a temporary folder. This store is neither read nor written, and need not exist.
        """
        given = checked(Store.study, locals()) | _as_option(texts)
        from ngramdb.evaluation.reports import study_report

        return study_report(self.files, _as_list(paths), given, self.config, self.progress)

    # Searching

    def search(
        self,
        pattern: str,
        k: int = options.SEARCH_K.default,
        *,
        source: str | None = None,
        sort: str = options.SORT.default,
        context: int = options.CONTEXT.default,
        punctuation: bool = False,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """A phrase's `count`, in all and for each of the `sources`, and k `lines` that it occurs in.

        A `*` stands for any word, or for any ending of one. `fills` has the words that it stood for.
        """
        check_str("pattern", pattern)
        arguments = locals()
        for option in options.of(Store.search):  # a count takes microseconds, so defaults are not checked
            if arguments[option.name] is not option.unset:
                option.check(arguments[option.name])
        return self._text.search(pattern, k, source, sort, context, punctuation, memory)

    def top(
        self,
        n: int = options.TOP_N.default,
        k: int = options.TOP_ROWS.default,
        *,
        source: str | None = None,
        against: str | None = None,
        near: str | None = None,
        window: int = options.WINDOW.default,
        punctuation: bool = False,
        markers: bool = False,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """As `rows`: the k commonest n-grams, keywords `against` a source, or collocates `near` a word."""
        given = checked(Store.top, locals())
        from ngramdb.corpus.top import top

        return top(lambda: self._loader.unmixed().index, partial(self._text.corpus, memory), given)

    def overlap(
        self,
        paths: Paths = (),
        *,
        texts: Texts | None = None,
        min_run: int = options.MIN_RUN.default,
        unit: str | None = None,
        field: str | None = None,
        delimiter: str | None = None,
        header: bool | None = None,
        encoding: str | None = None,
        strip: str | None = None,
        exclude: list[str] | None = None,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """For each of the files' `records`, its `longest` run that the corpus holds, and a `summary`."""
        given = checked(Store.overlap, locals()) | _as_option(texts)
        paths = _held_out(paths, texts, "look for overlap")
        from ngramdb.corpus.overlap import overlap

        return overlap(self._text.corpus(memory), self.files, paths, given, self.config, self.progress)

    @cached_property
    def _texts(self) -> "StoredTexts":
        from ngramdb.corpus.cache import StoredTexts

        return StoredTexts(
            self._loader.recipe.stores.values(), self.config.get(options.MEMORY), self.progress
        )

    @property
    def _text(self) -> "StoredText":
        return self._texts.each[0]

    # Querying and exporting

    def info(self) -> dict[str, Any]:
        """The sources, the settings, each table's rows, the sizes, and whether the kernel is `compiled`."""
        check_exists(self.files)
        from ngramdb import kernel

        if model_file.is_model(self.path):
            return model_file.info(self._loader.unmixed().index) | {"compiled": kernel.is_compiled()}
        from ngramdb.database import queries

        return queries.info(self.files) | {"compiled": kernel.is_compiled()}

    def sql(
        self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None, *, attach: Paths = ()
    ) -> "Result":
        """Run read-only SQL, and stream its rows. Bind `?` from a sequence, or `:name` from a mapping.

        Each store in `attach` can be read too, under its file's stem.
        """
        check_unicode("the query", query)
        others = [expand(path) for path in options.ATTACH.check(attach)]
        for files in (self.files, *map(Files, others)):
            check_exists(files)
            model_file.check_not_model(files.store)
        from ngramdb.database import queries

        return queries.sql(self.files, query, parameters, others)

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        size: str | int | None = None,
        locale: str | None = None,
        min_count: int | Iterable[int] | None = None,
        filter: str | None = None,
        keep_private: bool = False,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """Write a small model (ngram), an Android word list (combined), the whole model (arpa), the counts
        (parquet, csv) or a counts-only store to share (duckdb).

        The format follows the path's ending unless it is given. Returns the `path`, `format` and `bytes`.
        """
        given = checked(Store.export, locals())
        from ngramdb.export.formats import Request

        request = Request.of(path, given, self._level(filter))
        check_exists(self.files)
        from ngramdb.export.target import export

        memory = memory or self.config.get(options.MEMORY)
        export(
            self.files, self._loader.unmixed, request, self.config, memory, self.progress or (lambda *_: None)
        )
        return {"path": str(request.target), "format": request.format, "bytes": request.target.stat().st_size}

    def _check_query(self, text: str, k: int, method: str, filter: str | None) -> str:
        """Returns the filter's level. This runs at each keystroke, so the usual case takes one test."""
        if not (type(text) is str and type(k) is int and 0 < k <= MAX_K and method in METHODS):
            check_str("text", text)
            K.check(k)
            METHOD.check(method)
        return self._filter if filter is None else self._level(filter)

    def _profile(self, name: str | None) -> Personal:
        return Personal(self.files, self.config.get(options.PROFILE) if name is None else name)

    def _level(self, filter: str | None) -> str:
        if filter is not None and filter not in FILTER.choices:
            FILTER.check(filter)
        return filter or self._filter

    def _semantic(self, method: str = KNESER_NEY) -> "Ranker":
        if method != KNESER_NEY:
            raise UsageError(
                f"semantic ranking builds on {KNESER_NEY}, not {method}; leave out one of the two"
            )
        if not self._ranker:
            from ngramdb.semantic.ranker import Ranker

            self._ranker = Ranker(self.files, self.semantic_model)
        return self._ranker


_GENERATION_DEFAULTS = [(name, option.unset) for name, option in DECLARED.items()]
_USUAL_GENERATION = Options()


def open(
    path: PathLike | None = None,
    *,
    create: bool = False,
    profile: str | None = None,
    mix: Paths | Mapping[Any, float | None] | None = None,
    semantic: bool | str = False,
    progress: Progress | None = None,
) -> Store:
    """Open a store: by default NGRAMDB_STORE, the one that `ngramdb.toml` names, or ./ngrams.duckdb.

    With `create`, a missing store is made, and ":memory:" is a temporary one, which lasts until it is closed.
    `profile` is whose learned text is meant by the calls that name none. `mix` lists other stores or models
    to mix in, or maps each to its share.
    """
    config = Config.load(path, profile=profile, mix=mix)
    path = config.get(options.STORE)
    if create and path == TEMPORARY:
        from tempfile import mkdtemp

        folder = Path(mkdtemp(prefix="ngramdb-"))
        store = Store(folder / options.STORE.default, config, progress, semantic=semantic)
        store._delete_files = weakref.finalize(store, _delete_folder, folder, os.getpid())
    else:
        store = Store(path, config, progress, semantic=semantic)
    if create and not store.path.exists():
        from ngramdb.ingest import pipeline

        pipeline.create(store.files)
    check_exists(store.files)
    if mix is not None:  # so that a store that is missing, or cannot be mixed, is refused at once
        store.predictor()
    return store


def _delete_folder(folder: Path, owner: int) -> None:
    from shutil import rmtree

    if os.getpid() == owner:  # a forked child's exit must not take its parent's store
        rmtree(folder, ignore_errors=True)


@cache
def _generator() -> Callable[[Predictor, str, Options, str, tuple["Corpus | None", ...]], list[str]]:
    """An import statement costs a microsecond each time that it runs."""
    from ngramdb.generation.texts import generate

    return generate


def _at_least(found: list[Suggestion], min_score: float) -> list[Suggestion]:
    least = MIN_SCORE.check(min_score)
    return [each for each in found if each.score >= least]


def _as_list(paths: Paths) -> list[str]:
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    for path in listed:
        if not isinstance(path, str | os.PathLike) or path == "" or "\0" in str(path):
            raise UsageError(f"a path cannot be {path!r}; give a file, a folder, a glob, a URL or -")
    return [os.fspath(path) for path in listed]


def _as_option(texts: Texts | None) -> dict[str, Any]:
    return {} if texts is None else {"texts": texts}


def _strings(lines: Iterable[str]) -> Iterable[str]:
    """An Arrow column's items are not strings."""
    return lines.to_pylist() if hasattr(lines, "to_pylist") else lines


def _held_out(paths: Paths, texts: Texts | None, command: str) -> list[str]:
    if (listed := _as_list(paths)) or texts is not None:
        return listed
    raise UsageError(f"nothing to {command} on; give a file of text that the store has not seen")
