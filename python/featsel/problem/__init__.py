"""Reading X and y: containers, column types, targets, folds and nulls."""
