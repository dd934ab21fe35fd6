"""The selectors, one family to a file. `featsel` exports them."""
