"""A causal language model: text in, the probability of each next token out."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramdb.errors import NgramdbError, needs_extra

with needs_extra("semantic"):
    import huggingface_hub
    import torch
    import transformers

from ngramdb.semantic.int8 import quantise
from ngramdb.semantic.llama import fuse

Floats = NDArray[np.float32]

_MAX_TOKENS = 512
#: The attention caches kept, so that several people can type at once.
_TEXTS = 8
#: A step waits on memory, so more threads gain little.
_MAX_THREADS = 4


@dataclass(eq=False)
class _Past:
    """Some tokens, and the attention cache that reading them left."""

    tokens: list[int]
    cache: Any

    def reusable(self, tokens: list[int]) -> int:
        """How many of `tokens` need not be read again. The last always must, for its logits."""
        limit = min(len(self.tokens), len(tokens) - 1)
        shared = next((at for at in range(limit) if self.tokens[at] != tokens[at]), limit)
        if shared == len(self.tokens):
            return shared
        # Sliding windows and recurrent layers cannot go back. A short match is likely another person's text.
        plain = all(type(layer) is transformers.DynamicLayer for layer in self.cache.layers)
        return shared if plain and 2 * shared > len(self.tokens) else 0


class CausalModel:
    def __init__(self, tokenizer: Any, network: Any) -> None:
        self._tokenizer, self._network = tokenizer, network
        start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
        self._start: list[int] = self._encode(["\n"])[0] if start is None else [start]
        positions = getattr(network.config, "max_position_embeddings", None) or _MAX_TOKENS
        self._room = min(positions, _MAX_TOKENS) - len(self._start)
        self._pasts: list[_Past] = []
        self._lock = threading.Lock()
        #: How many times the network has run, and the tokens that it has read.
        self.steps = self.tokens_read = 0

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        """Text that spells a special token stays text."""
        encoded: list[list[int]] = self._tokenizer(
            [text.encode(errors="replace").decode() for text in texts],
            add_special_tokens=False,
            split_special_tokens=True,
            return_attention_mask=False,
            verbose=False,
        )["input_ids"]
        return encoded

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._start + tokens[-self._room :] for tokens in self._encode(texts)]

    def spell(self, words: Sequence[str], spaced: bool) -> list[list[int]]:
        """Each word's tokens, after a space or not."""
        # Some tokenisers put a space before any text, so each word follows an anchor, which is then cut off.
        anchor, gap = (".", " ") if spaced else ("\n", "")
        size = len(self._encode([anchor])[0])
        spelt: list[list[int]] = []
        for at in range(0, len(words), 4096):
            batch = self._encode([anchor + gap + word for word in words[at : at + 4096]])
            spelt += (tokens[size:] or tokens[-1:] or self._start for tokens in batch)
        return spelt

    def following(self, text: str) -> Floats:
        """The next token's probabilities. Only what was added to a recent text is read."""
        [tokens] = self._tokens([text])
        with self._running():
            past = max(self._pasts, key=lambda each: each.reusable(tokens), default=None)
            known, cache = past.reusable(tokens) if past else 0, None
            if past and known:
                self._pasts.remove(past)  # the step changes the cache in place, and may be interrupted
                cache = past.cache
                if known < len(past.tokens):
                    cache.crop(known - len(past.tokens))
            [probabilities], cache = self._step(tokens[known:], [-1], cache=cache, use_cache=True)
            if isinstance(cache, transformers.Cache):
                self._pasts = [*self._pasts[1 - _TEXTS :], _Past(tokens, cache)]
        return probabilities

    def following_each(self, texts: Sequence[str]) -> Iterator[Floats]:
        """The same with no cache, in one pass for each run of texts that extend one another."""
        runs: list[list[list[int]]] = []
        for tokens in self._tokens(texts) if texts else ():
            if runs and tokens[: len(runs[-1][-1])] == runs[-1][-1]:
                runs[-1].append(tokens)
            else:
                runs.append([tokens])
        for run in runs:
            with self._running():
                ends = [len(tokens) - len(run[-1]) - 1 for tokens in run]
                rows, _ = self._step(run[-1], ends, use_cache=False)
            yield from rows

    def _step(self, tokens: list[int], ends: list[int], **options: Any) -> tuple[list[Floats], Any]:
        """The probabilities at some places, counted from the end; and the attention cache."""
        self.steps += 1
        self.tokens_read += len(tokens)
        output = self._network(input_ids=torch.tensor([tokens]), logits_to_keep=-ends[0], **options)
        return list(output.logits[0, ends].softmax(-1).numpy()), getattr(output, "cache", None)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with self._lock, _sparing_a_core(), torch.inference_mode():
            yield


@contextmanager
def _sparing_a_core() -> Iterator[None]:
    """PyTorch's threads wait for each other at every layer, so other work on one core stalls them all."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, min(threads - 1, _MAX_THREADS)))
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@lru_cache(1)
def load(name: str) -> CausalModel:
    """A model from a folder or the Hugging Face hub. One that is on disk already causes no request."""
    if name.startswith((".", "/", "~")) and not Path(name).is_dir():
        raise NgramdbError(f"there is no folder {name} to load the semantic model from; check the path")
    try:
        with _sparing_a_core():
            tokenizer, network = _find(name)
            quantise(network)
            fuse(network)
        model = CausalModel(tokenizer, network)
        model.following("")
    except Exception as error:  # the loaders have no common base class
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0]
        raise NgramdbError(
            f"cannot load the semantic model {name} ({cause}); give --semantic-model the name or folder "
            "of a causal language model that needs no code of its own; a name's first use needs the network"
        ) from error
    return model


class _MaskedModel(Exception):
    """Fetching the model again would not help."""


def _find(name: str) -> tuple[Any, Any]:
    if Path(name).is_dir():
        return _read(name, local_files_only=True)
    # Loading by name sends telemetry, even with `local_files_only`. Loading the cached folder does not.
    config = huggingface_hub.try_to_load_from_cache(name, transformers.CONFIG_NAME)
    if isinstance(config, str):
        try:
            return _read(str(Path(config).parent), local_files_only=True)
        except _MaskedModel:
            raise
        except Exception:  # A download was cut short. Each missing file fails in its own way.
            pass
    return _read(name, local_files_only=False)


def _read(name: str, local_files_only: bool) -> tuple[Any, Any]:
    options: dict[str, Any] = {"local_files_only": local_files_only, "trust_remote_code": False}
    config = transformers.AutoConfig.from_pretrained(name, **options)
    if any(each.endswith("ForMaskedLM") for each in config.architectures or ()):
        raise _MaskedModel("it is a masked language model")
    with _no_progress_bars() if local_files_only else nullcontext():
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        # Without its files, Transformers makes a tokeniser of special tokens alone, and says nothing.
        if len(tokenizer) < getattr(config.get_text_config(), "vocab_size", 0) / 2:
            raise ValueError("its tokeniser's files are missing")
        return tokenizer, transformers.AutoModelForCausalLM.from_pretrained(name, dtype="auto", **options)


@contextmanager
def _no_progress_bars() -> Iterator[None]:
    logging: Any = transformers.logging
    shown = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            logging.enable_progress_bar()
