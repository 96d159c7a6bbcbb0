title: Three methods under a large backbone
paper: refineevo
needs_model: true
prefers: gpt-4o
rows: three_methods
columns: [tsp, packing]
published:
  source: Table 19
  rows:
    EoH: 8.724 | 12.194 | 19.129 | 0.48 | 0.39 | 0.25
    ReEvo: 8.569 | 11.929 | 18.584 | 0.71 | 0.25 | 0.04
    RefineEvo: 8.534 | 11.919 | 18.503 | 0.43 | 0.22 | 0.01
  notes:
    - The published backbone here is GPT-4o.
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
