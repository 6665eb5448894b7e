"""Metrics, significance and the regression check: arrays and tables in, numbers out."""
