"""Timings, run with ``python -m benchmarks``. docs/performance.md describes the method."""
