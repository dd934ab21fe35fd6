"""One module a file format. Each gives columns, from which `load` takes X and y."""
