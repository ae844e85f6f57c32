"""What the tests, the benchmark runner and the fuzzer share."""
