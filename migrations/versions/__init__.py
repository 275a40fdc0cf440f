"""One module for each format, numbered in order. A released revision never changes."""
