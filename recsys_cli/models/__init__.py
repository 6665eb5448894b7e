"""The model contract, the arithmetic that models share, and a file for each model."""
