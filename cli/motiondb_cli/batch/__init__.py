"""`batch`: jobs files, their sweeps and shards, and the processes that run them."""
