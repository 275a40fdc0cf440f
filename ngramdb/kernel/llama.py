"""One token's way through a Llama decoder layer, before its attention and after."""

from collections.abc import Mapping
from typing import Any

import cython

from ngramdb.kernel.buffers import small_floats
from ngramdb.kernel.matrix import Matrix

if cython.compiled:
    from cython.cimports.libc.math import exp, sqrt
else:
    from math import exp, sqrt


class DecoderLayer:
    """For one thread at a time."""

    def __init__(
        self,
        projections: Mapping[str, Matrix],
        attention_norm: "memoryview[Any]",
        mlp_norm: "memoryview[Any]",
        epsilon: float,
    ) -> None:
        self.query, self.key, self.value = projections["q"], projections["k"], projections["v"]
        self.output = projections["o"]
        self.gate, self.up, self.down = projections["gate"], projections["up"], projections["down"]
        self.attention_norm, self.mlp_norm, self.epsilon = attention_norm, mlp_norm, epsilon
        self.normed, self.residual = small_floats(self.down.rows), small_floats(self.down.rows)
        self.gates, self.inner = small_floats(self.up.rows), small_floats(self.up.rows)

    def before_attention(
        self,
        hidden: "memoryview[Any]",
        cosines: "memoryview[Any]",
        sines: "memoryview[Any]",
        heads: "memoryview[Any]",
    ) -> None:
        """Fill `heads` with the queries and keys, both rotated to the token's position, and the values."""
        keys_at, values_at = self.query.rows, self.query.rows + self.key.rows
        self._normalise(hidden, self.attention_norm)
        self.query.multiply(self.normed, heads[:keys_at])
        self.key.multiply(self.normed, heads[keys_at:values_at])
        self.value.multiply(self.normed, heads[values_at:])
        half = len(cosines) // 2
        for head in range(values_at // len(cosines)):
            for at in range(half):
                first = head * len(cosines) + at
                x, y = heads[first], heads[first + half]
                heads[first] = x * cosines[at] - y * sines[at]
                heads[first + half] = y * cosines[at] + x * sines[at]

    def after_attention(
        self, hidden: "memoryview[Any]", attended: "memoryview[Any]", result: "memoryview[Any]"
    ) -> None:
        self.output.multiply(attended, self.residual)
        for at in range(len(hidden)):
            self.residual[at] += hidden[at]
        self._normalise(self.residual, self.mlp_norm)
        self.gate.multiply(self.normed, self.gates)
        self.up.multiply(self.normed, self.inner)
        for at in range(len(self.inner)):  # SiLU, held below where `exp` would overflow
            self.inner[at] *= self.gates[at] / (1 + exp(min(-self.gates[at], 700)))
        self.down.multiply(self.inner, result)
        for at in range(len(result)):
            result[at] += self.residual[at]

    def _normalise(self, vector: "memoryview[Any]", weights: "memoryview[Any]") -> None:
        """RMSNorm, into `normed`."""
        squares = 0.0
        for at in range(len(vector)):
            squares += vector[at] * vector[at]
        scale = 1 / sqrt(squares / len(vector) + self.epsilon)
        for at in range(len(vector)):
            self.normed[at] = vector[at] * scale * weights[at]
