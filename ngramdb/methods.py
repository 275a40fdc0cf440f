"""The smoothing methods' names and constants."""

KNESER_NEY, MLE, STUPID_BACKOFF, ADDITIVE = METHODS = ("kneser-ney", "mle", "stupid-backoff", "additive")

#: What `additive` adds to a context's count, shared evenly by the whole vocabulary.
ADDITIVE_MASS = 0.1
#: Brants et al. (2007).
STUPID_FACTOR = 0.4
