# As `best`, with more factors, sweeps and chains and a month-long drift; and what the time of a rating is worth.
name: best-slow
dataset: ml-100k
models:
  slow: &slow {kind: ordinal, rank: 24, sweeps: 600, burn_in: 60, chains: 2, directions: 800, time_scales: [3, 700, 2592000]}
  slow-median: {<<: *slow, output: median}
  no-time: {kind: ordinal, time: false}
  no-time-median: {kind: ordinal, time: false, output: median}
metrics: [rmse, mae]
