title: Three methods under each backbone
paper: refineevo
needs_model: true
rows:
  ${backbone}: {each: three_methods}
columns:
  - TSP, ${figure}: {task: tsp_construct, sizes: [100, 500]}
  - packing_5k
notes:
  - Packing is at capacity 100.
published:
  source: Table 9
  rows:
    GPT-4o-mini, EoH: 8.841 | 19.317 | 0.63
    GPT-4o-mini, ReEvo: 8.821 | 19.189 | 0.73
    GPT-4o-mini, RefineEvo: 8.712 | 19.101 | 0.36
    DeepSeek-V3, EoH: 8.821 | 19.514 | 0.39
    DeepSeek-V3, ReEvo: 8.771 | 18.965 | 0.71
    DeepSeek-V3, RefineEvo: 8.541 | 18.476 | 0.25
    GPT-4o, EoH: 8.724 | 19.129 | 0.48
    GPT-4o, ReEvo: 8.569 | 18.584 | 0.71
    GPT-4o, RefineEvo: 8.534 | 18.503 | 0.43
  notes:
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
