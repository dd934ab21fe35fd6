"""`AutoChain`: its candidate chains, and the tournament among them."""
