# A Dask cluster: executor.address=tcp://HOST:8786. Needs the extra hardcase[dask]
name: dask
address: ???
patience: 60  # seconds without a worker after which the command stops
