title: What evolution adds in training, by backbone
paper: refineevo
needs_model: true
stub: Backbone
all: {task: tsp_construct, method: refineevo}
rows: backbones
columns:
  Best tour:
    figure: leader
    each: &stages
      First ↓: {stage: 0}
      Last ↓: {}
      Gain % ↑: {against: {stage: 0}, show: gain}
  Mean tour: {figure: population, each: *stages}
notes:
  - >-
    RefineEvo on the training set of the constructive TSP. The first population is the best of the first
    sample.
published:
  source: Table 20
  rows:
    GPT-4o-mini: 9.370 | 8.643 | 7.77 | 10.426 | 8.675 | 16.79
    DeepSeek-V3: 9.317 | 8.536 | 8.38 | 10.803 | 8.572 | 20.65
    GPT-4o: 9.283 | 8.518 | 8.24 | 10.609 | 8.595 | 18.99
    Claude Opus 4.6: 9.106 | 8.024 | 11.88 | 10.137 | 8.036 | 20.72
  notes:
    - The paper's training instances are unknown, and our first sample includes nearest neighbour.
