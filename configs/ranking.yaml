# Top-10 lists on u1-u5, over all unseen items. A test rating of 4 or 5 is a hit.
name: ranking
dataset: ml-100k
models:
  popular: popular
  CF: tfidf-cf
  item-knn: item-knn
  graph-hybrid: graph-hybrid
  ease: ease
metrics: [ndcg, precision, recall, hit_rate, catalog_coverage, list_length]
