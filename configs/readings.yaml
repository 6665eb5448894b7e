# Every other way we can read Okaka's thesis, under every metric, ranked by distance from its tables.
# Other ways to choose a cell: --set grid.select=most-rated, or random.
name: readings
dataset: ml-100k
grid: {users: [100, 350, 500, 800], items: [100, 500, 700, 1200]}
models:
  CF: {kind: tfidf-cf}
  CF-binary: {kind: tfidf-cf, tf: binary}
  CF-genres: {kind: tfidf-cf, profile: genres}
  CF-zeros: {kind: tfidf-cf, non_raters: zero}
  CF-all: {kind: tfidf-cf, neighbors: all}
  CF-centred: {kind: tfidf-cf, centering: mean}
  CBF: {kind: tfidf-cbf}
  CBF-eq12: {kind: tfidf-cbf, predict: user-mean}
  CBF-top30: {kind: tfidf-cbf, neighbors: 30}
  CBF-profile: {kind: tfidf-cbf, predict: profile}
  HF: {kind: sigmoid-hybrid, content: CBF, collaborative: CF}
  HF-eq12: {kind: sigmoid-hybrid, content: CBF-eq12, collaborative: CF}
  HF-half: {kind: sigmoid-hybrid, content: CBF, collaborative: CF, weight: 0.5}
metrics: [mae, nmae, rmse, mse, relative_error, like_error]
reference:
  file: published/okaka-2018.csv
  title: Okaka (2018)
  readings:
    CF: [CF, CF-binary, CF-genres, CF-zeros, CF-all, CF-centred]
    CBF: [CBF, CBF-eq12, CBF-top30, CBF-profile]
    HF: [HF, HF-eq12, HF-half]
