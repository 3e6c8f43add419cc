"""The suites of scripts/bench. Each has `measure(bin_dir, unit)`, which returns its rows."""
