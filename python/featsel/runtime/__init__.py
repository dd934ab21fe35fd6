"""What every layer stands on: parameters, threads, memory and progress."""
