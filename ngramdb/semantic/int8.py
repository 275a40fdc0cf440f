"""Weights of one byte each. A step reads every weight once, so its time follows their size.

Only weights are rounded. Rounding the activations too, as PyTorch's dynamic quantisation does, moves a small
model's probabilities ten times as far, and is hardly quicker.
"""

import platform

import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

#: The kernel reads rows in whole vectors.
_VECTOR = 16


class Int8Linear(nn.Module):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._scales = weight.abs().amax(1).div(127).clamp(min=1e-12).bfloat16()
        self._bytes = torch.empty(weight.shape, dtype=torch.int8)
        for rows, scales, rounded in zip(
            *(torch.split(each, 1024) for each in (weight, self._scales, self._bytes)), strict=True
        ):
            rounded.copy_(rows.float().div(scales[:, None]).round_().clamp_(-127, 127))
        self.bias = None if bias is None else bias.float()

    @property
    def weight(self) -> torch.Tensor:
        """For the few architectures that reach past `forward`."""
        return self._bytes * self._scales.float()[:, None]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        # The kernel is vectorised for bfloat16 inputs alone. It needs no bfloat16 instructions.
        rows = inputs.reshape(-1, inputs.shape[-1]).bfloat16().contiguous()
        outputs = torch._weight_int8pack_mm(rows, self._bytes, self._scales).float()
        outputs = outputs.view(*inputs.shape[:-1], -1)
        return outputs if self.bias is None else outputs + self.bias


def is_quicker() -> bool:
    """Whether PyTorch has a vectorised int8 kernel here. Its plain one is many times slower than float32."""
    has_vectors = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return hasattr(torch, "_weight_int8pack_mm") and (
        has_vectors or platform.machine() in ("arm64", "aarch64")
    )


def quantise(network: nn.Module) -> None:
    """Make the matrices of the linear layers int8 where that is quicker, and all else float32."""
    network.requires_grad_(False)
    for parent in list(network.modules()) if is_quicker() else ():
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear or type(layer) is Conv1D:
                weight = layer.weight.T if type(layer) is Conv1D else layer.weight
                if weight.shape[1] % _VECTOR == 0:
                    setattr(parent, name, Int8Linear(weight, layer.bias))
    network.float()
    for parameter in network.parameters():  # one left pointing into the model's file keeps all of it mapped
        parameter.data = parameter.data.clone()
