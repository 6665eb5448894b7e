# The thesis argues that each method covers the other's blind spot. Here every item is new in one fold, so CF has
# no rater to ask. For the other side: --set split.kind=cold-user --set split.keep=3 --out results/cold-user
name: cold-start
dataset: ml-100k
split: {kind: cold-item, folds: 5, keep: 0}
models:
  user-mean: user-mean
  CF: tfidf-cf
  CBF: tfidf-cbf
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
  ordinal: ordinal
metrics: [mae, rmse]
claims:
  - {says: CBF covers for CF, kind: lower, model: CBF, than: CF}
  - {says: The hybrid gains from that, kind: lower, model: HF, than: CF}
