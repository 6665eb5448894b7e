# R. A. Okaka (2018), "A Hybrid Approach for Personalized Recommender System Using Weighted Term
# Frequency Inverse Document Frequency": Tables 4.1-4.4 and Figures 4.1-4.5.
name: thesis
dataset: ml-100k
split: {kind: official}
grid: {users: [100, 350, 500, 800], items: [100, 500, 700, 1200]}
models:
  CF: {kind: tfidf-cf, neighbors: 30}
  CBF: {kind: tfidf-cbf}
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
metrics: [mae, rmse]
report: {chapter: 4, spread: none}
reference:
  file: published/okaka-2018.csv
  title: Okaka (2018)
  note: >-
    The published values cannot be MAE in stars: the best models known reach about 0.61 on this data.
    What they measure is unknown; the config named readings tries other ways to read the thesis.
claims:
  - {says: HF beats CF and CBF in every cell, kind: lower, model: HF, than: [CF, CBF]}
  - {says: CF is 6% worse than HF on average, kind: gap, model: CF, than: HF, percent: 6}
  - {says: CBF is 17% worse than HF on average, kind: gap, model: CBF, than: HF, percent: 17}
  - {says: CF beats CBF in every cell, kind: lower, model: CF, than: CBF}
  - {says: 800 × 1200 is the best cell, kind: best-cell, model: HF, cell: [800, 1200]}
  - {says: 100 × 100 is the worst cell, kind: worst-cell, model: HF, cell: [100, 100]}
