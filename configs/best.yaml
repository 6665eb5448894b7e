# The most accurate model at its defaults, on all of MovieLens 100K, folds u1-u5. Both labels share one fit.
name: best
dataset: ml-100k
models:
  ordinal: {kind: ordinal}
  ordinal-median: {kind: ordinal, output: median}
metrics: [rmse, mae, within_80, expected_80, within_90, expected_90]
