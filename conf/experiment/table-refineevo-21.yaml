title: Tests before and after evolution, by backbone
paper: refineevo
needs_model: true
stub: Backbone
all: {method: refineevo}
rows:
  Evolved: {each: backbones}
  Best of the first population: {stage: 0, each: backbones}
columns: [tsp, tsplib]
published:
  source: Table 21
  rows:
    GPT-4o-mini (evolved): 8.712 | 12.178 | 19.101 | 16.57
    DeepSeek-V3 (evolved): 8.541 | 11.868 | 18.476 | 11.54
    GPT-4o (evolved): 8.534 | 11.919 | 18.503 |
    Claude Opus 4.6 (evolved): 8.018 | 11.202 | 17.478 | 5.45
    Claude Opus 4.6 (init best, no evolution): 9.321 | 13.013 | 19.828 | 17.75
  notes:
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - The paper does not name its start nodes on TSPLIB.
