"""A differential fuzzer: random loop programs, with and without Isochron."""
