"""What the `sources` and `read` stages know of inputs: paths, URLs, archives, tables and wrapped prose."""
