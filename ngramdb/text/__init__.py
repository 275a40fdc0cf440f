"""Text, with no knowledge of counts: tokenisers, markers, prose conventions and the word filter."""
