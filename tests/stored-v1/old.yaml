dataset: {ratings: ratings.csv, items: items.csv} # made up
split: holdout
models:
  CF: {kind: tfidf-cf, neighbors: [2, 5]}
  CBF: tfidf-cbf
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
  bias: bias
  knn: item-knn
  als: als
  ordinal: {kind: ordinal, sweeps: 20}
  blend: {kind: blend, models: [als, CBF]}
