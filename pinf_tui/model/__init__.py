"""Settings, results and errors: plain values that import nothing of ours."""
