# The thesis's own future work: its three models on MovieLens 1M, in cells that grow to the whole set.
name: thesis-1m
dataset: ml-1m
split: {kind: kfold, folds: 5, seed: 0}
grid: {users: [800, 2000, 4000, 6040], items: [1200, 3883]}
models:
  CF: {kind: tfidf-cf, neighbors: 30}
  CBF: {kind: tfidf-cbf}
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
metrics: [mae, rmse]
claims:
  - {says: HF beats CF and CBF in every cell, kind: lower, model: HF, than: [CF, CBF]}
  - {says: CF beats CBF in every cell, kind: lower, model: CF, than: CBF}
