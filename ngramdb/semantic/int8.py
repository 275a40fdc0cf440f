"""Weights of one byte each. A step reads every weight once, so its time follows their size.

The inputs keep 16 bits. Rounding them to 8, as PyTorch's dynamic quantisation does, moves a small model's
probabilities ten times as far, and is hardly quicker.
"""

import numpy as np
import torch
from torch import nn
from transformers.pytorch_utils import Conv1D

from ngramdb import kernel
from ngramdb.kernel.matrix import Matrix

#: For more tokens than this at once, it is quicker to turn the weights back into floats.
FEW_TOKENS = 7
#: Rows that are converted at a time, so that their floats stay in the processor's cache.
_ROWS = 512


class Int8Linear(nn.Module):
    """For one thread at a time."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self._scales = weight.abs().amax(1).float().div(127).clamp(min=1e-12)
        self._bytes = torch.empty(weight.shape, dtype=torch.int8)
        for rows, scales, rounded in zip(
            *(torch.split(each, _ROWS) for each in (weight, self._scales, self._bytes)), strict=True
        ):
            rounded.copy_(rows.float().div(scales[:, None]).round_().clamp_(-127, 127))
        self.matrix = Matrix(self._bytes.numpy().ravel().data, self._scales.numpy().data)
        self.bias = None if bias is None else bias.float()

    @property
    def weight(self) -> torch.Tensor:
        """For the few architectures that reach past `forward`."""
        return self._bytes * self._scales[:, None]

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows, columns = self._bytes.shape
        if inputs.numel() > FEW_TOKENS * columns:
            outputs = torch.cat([inputs @ part.float().T for part in torch.split(self._bytes, _ROWS)], -1)
            outputs *= self._scales
        else:
            vectors = np.ascontiguousarray(inputs.numpy(), np.float32).reshape(-1, columns)
            results = np.empty((len(vectors), rows), np.float32)
            for at in range(len(vectors)):
                self.matrix.multiply(vectors[at].data, results[at].data)
            outputs = torch.from_numpy(results.reshape(*inputs.shape[:-1], rows))
        return outputs if self.bias is None else outputs + self.bias


def quantise(network: nn.Module) -> None:
    """Make the matrices of the linear layers int8, if the kernel is compiled, and all else float32."""
    network.requires_grad_(False)
    for parent in list(network.modules()) if kernel.is_compiled() else ():
        for name, layer in list(parent.named_children()):
            if type(layer) is nn.Linear or type(layer) is Conv1D:
                weight = layer.weight.T if type(layer) is Conv1D else layer.weight
                setattr(parent, name, Int8Linear(weight, layer.bias))
    network.float()
    for parameter in network.parameters():  # one left pointing into the model's file keeps all of it mapped
        parameter.data = parameter.data.clone()
