"""The language model: a function of the index, and of what the user has taught it."""
