"""What every long job needs: a memory budget, scratch space, workers, and replacing files atomically."""
