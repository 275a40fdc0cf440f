"""Markov-chain text. `texts` is the way in, `chain` has the loop, and a `draft` is one text being written."""
