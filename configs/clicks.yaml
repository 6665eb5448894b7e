# A MADE-UP click log: 30 invented users, and pages under .example. It shows the pipeline and proves nothing.
name: clicks
dataset: {clicks: examples/made-up-clicks.tsv, links: examples/made-up-links.tsv}
subgraph: {hops: 3, nodes: 2000}
models:
  popular: popular
  ease: {kind: ease, regularization: 10}
  # In a log this small, few pages get the 8 clicks that make a score of 4; 2 clicks make a 2.
  hybrid: {kind: graph-hybrid, min_score: 2}
metrics: [ndcg, precision, recall, hit_rate, list_length]
ranking: {top: 5}
