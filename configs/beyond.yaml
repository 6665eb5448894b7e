# The thesis's grid again, with a hybrid that works: its own sigmoid, tuned, and the ordinal model.
name: beyond
dataset: ml-100k
grid: {users: [100, 350, 500, 800], items: [100, 500, 700, 1200]}
models:
  CF: {kind: tfidf-cf, neighbors: 30}
  CBF: {kind: tfidf-cbf}
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
  HF-tuned:
    kind: sigmoid-hybrid
    content: CBF
    collaborative: CF
    midpoint: [-30, 0, 10]
    scale: [10, 40]
    ceiling: {from: 0.4, to: 0.9, steps: 6}
  ordinal: {kind: ordinal}
metrics: [mae, rmse]
tuning: {split: {kind: kfold, folds: 5}} # the smallest cells have too few ratings for one holdout
report: {spread: none}
claims:
  - {says: The tuned hybrid beats both its parts in every cell, kind: lower, model: HF-tuned, than: [CF, CBF]}
  - {says: ordinal beats the tuned hybrid in every cell, kind: lower, model: ordinal, than: HF-tuned}
