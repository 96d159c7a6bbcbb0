title: All methods under a small backbone
paper: refineevo
needs_model: true
prefers: gpt-4o-mini
rows: methods
columns:
  - tsp
  - Knapsack, ${figure}: {task: kp_construct, sizes: [100, 200, 500]}
  - packing
published:
  source: Table 18
  rows:
    FunSearch: 8.845 | 12.310 | 19.342 | 40.632 | 57.811 | 90.631 | 1.89 | 1.79 | 1.64
    EoH: 8.841 | 12.308 | 19.317 | 40.655 | 57.833 | 90.683 | 0.63 | 0.31 | 0.01
    ReEvo: 8.821 | 12.349 | 19.189 | 40.638 | 57.827 | 90.672 | 0.73 | 0.41 | 0.15
    HSEvo: 8.735 | 12.209 | 19.269 | 40.669 | 57.838 | 90.631 | 0.71 | 0.25 | 0.04
    MCTS-AHD: 8.773 | 12.253 | 19.103 | 40.662 | 57.843 | 90.686 | 0.36 | 0.20 | 0.02
    RefineEvo: 8.712 | 12.178 | 19.101 | 40.676 | 57.849 | 90.687 | 0.36 | 0.19 | 0.01
  notes:
    - The published backbone here is GPT-4o-mini.
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - The knapsacks up to 200 items are the paper's instances, and the larger ones are not.
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
