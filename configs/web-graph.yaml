# The 5 x 4 example of Chavan, Yawalkar and Patil: their tables 2-5 and chart 1, computed beside published.
name: web-graph
dataset: {scale: [1, 5]}
# Their table 1, and the three cells that their table 2 fills in.
split: {kind: given, train: published/chavan-table-1.csv, test: published/chavan-table-2.csv}
models:
  hybrid: {kind: graph-hybrid, item_threshold: 0.95, user_threshold: 0.6, min_score: 4}
ranking: {keep_rated: true}
walkthrough:
  title: Chavan et al.
  model: hybrid
  user_similarity: # table 3; it is not symmetric, and the upper triangle is compared
    - [0.00, 0.27, 0.42, 0.42, 0.91]
    - [0.27, 0.00, 0.87, 0.87, 0.54]
    - [0.21, 0.87, 0.00, 0.60, 0.40]
    - [0.42, 0.87, 0.60, 0.00, 0.32]
    - [0.91, 0.54, 0.40, 0.32, 0.00]
  item_similarity: # table 4
    - [1.00, 0.88, 0.92, 0.76]
    - [0.88, 1.00, 0.97, 0.92]
    - [0.92, 0.97, 1.00, 0.94]
    - [0.76, 0.92, 0.94, 1.00]
  recommended: {U1: [I2, I3], U2: [I2, I3], U5: [I2, I3]} # table 5
