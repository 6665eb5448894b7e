# Chavan et al. claim that their hybrid recommends fewer items than item cosine alone, and more accurately.
# This measures it on u1-u5: whole lists, at their thresholds and at quantiles that only the closest pairs pass.
name: web-graph-claim
dataset: ml-100k
models:
  hybrid: {kind: graph-hybrid}
  cosine: {kind: graph-hybrid, rule: similar-to-rated}
  hybrid-strict: {kind: graph-hybrid, item_quantile: 0.99, user_quantile: 0.99}
  cosine-strict: {kind: graph-hybrid, rule: similar-to-rated, item_quantile: 0.99}
  cosine-liked-strict: {kind: graph-hybrid, rule: similar-to-liked, item_quantile: 0.99}
metrics: [list_precision, list_length, recall]
ranking: {top: all}
claims:
  - {says: The hybrid recommends fewer items, kind: lower, metric: list_length, model: hybrid, than: cosine}
  - {says: The hybrid is more accurate, kind: higher, model: hybrid, than: cosine}
  - {says: "Fewer, at strict thresholds", kind: lower, metric: list_length, model: hybrid-strict, than: cosine-strict}
  - {says: "More accurate, at strict thresholds", kind: higher, model: hybrid-strict, than: cosine-strict}
