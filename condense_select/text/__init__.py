"""Everything about text that needs no neural network."""
