"""Markov-chain text. `texts` is the way in: `chain` or `crowd` draws word ids, and `writing` spells them."""
