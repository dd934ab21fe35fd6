"""What every estimator shares: parameters, input, threads, the selector contract, reports."""
