"""Speed beside pybvh and beside real time. Run it with `python -m benchmarks`."""
