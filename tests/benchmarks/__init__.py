"""Speed and memory beside the peers. Run them with `make bench`; pytest does not."""
