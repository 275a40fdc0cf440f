"""The model and the counts as files for other programs. `target` is the way in."""
