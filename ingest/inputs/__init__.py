"""What the `sources` and `read` stages know of inputs: URLs, table formats, and wrapped prose."""
