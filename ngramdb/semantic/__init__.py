"""Ranking by the meaning of the whole text: a causal language model's opinion, mixed with the counts."""
