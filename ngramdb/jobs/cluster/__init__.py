"""The same stages on a Dask cluster. Only the executor and the scratch space differ."""
