"""Quicker layers for models of the default one's architecture, Llama.

For a token or two, PyTorch spends longer on starting a layer's many small operations than its weights take
to multiply. So the kernel does all of them but attention, whose work grows with the text.
"""

from typing import Any

import numpy as np
import torch
from torch import nn
from transformers.modeling_utils import ALL_ATTENTION_FUNCTIONS

from ngramdb.kernel.llama import DecoderLayer
from ngramdb.semantic.int8 import FEW_TOKENS, Int8Linear


class FusedLayer(nn.Module):
    """For one thread and one text at a time."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        self.unfused = layer
        norms = layer.input_layernorm, layer.post_attention_layernorm
        config = layer.self_attn.config
        self._kernel = DecoderLayer(
            {name: each.matrix for name, each in _projections(layer).items()},
            norms[0].weight.numpy().data,
            norms[1].weight.numpy().data,
            config.rms_norm_eps,
        )
        #: How many heads of queries, of keys and of values there are.
        self._heads = [config.num_attention_heads, config.num_key_value_heads, config.num_key_value_heads]
        self._attend = ALL_ATTENTION_FUNCTIONS["sdpa"]

    def forward(self, hidden_states: torch.Tensor, **inputs: Any) -> torch.Tensor:
        tokens, cache = hidden_states.shape[1], inputs.get("cache")
        if tokens > FEW_TOKENS or cache is None:
            unfused: torch.Tensor = self.unfused(hidden_states, **inputs)
            return unfused
        attention, hidden = self.unfused.self_attn, hidden_states.numpy()[0]
        cosines, sines = (each.numpy()[0] for each in inputs["position_embeddings"])
        heads = np.empty((1, tokens, sum(self._heads), attention.head_dim), np.float32)
        for at in range(tokens):
            self._kernel.before_attention(
                hidden[at].data, cosines[at].data, sines[at].data, heads[0, at].ravel().data
            )
        queries, keys, values = torch.from_numpy(heads.swapaxes(1, 2)).split_with_sizes(self._heads, 1)
        keys, values = cache.update(keys, values, attention.layer_idx)
        attended, _ = self._attend(
            attention, queries, keys, values, inputs["attention_mask"], scaling=attention.scaling
        )
        rows, result = attended.numpy().reshape(tokens, -1), np.empty(hidden_states.shape, np.float32)
        for at in range(tokens):
            self._kernel.after_attention(hidden[at].data, rows[at].data, result[0, at].data)
        return torch.from_numpy(result)


def fuse(network: Any) -> None:
    """After `quantise`. Only a Llama with SiLU and no biases is changed."""
    if network.config.model_type != "llama" or network.config.hidden_act != "silu":
        return
    layers = network.base_model.layers
    for at, layer in enumerate(layers):
        if all(isinstance(each, Int8Linear) and each.bias is None for each in _projections(layer).values()):
            layers[at] = FusedLayer(layer)


def _projections(layer: nn.Module) -> dict[str, Any]:
    """By their short names: `self_attn.q_proj` is `q`."""
    children = (child for part in layer.children() for child in part.named_children())
    return {name.removesuffix("_proj"): each for name, each in children if name.endswith("_proj")}
