"""The Bayesian ordinal hybrid: `model` predicts from what the sampler in `gibbs` learned."""
