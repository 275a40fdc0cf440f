"""What the `sources` and `read` stages know of inputs: paths, URLs, archives, Python objects and formats."""
