title: Spread over seeds on the constructive TSP
paper: refineevo
rows: methods
columns: [tsp, tsplib]
notes:
  - We lack the paper's rivals here, PartEvo and OpenEvolve, so our own baselines stand in.
published:
  source: Table 15
  rows:
    PartEvo: 8.701±0.093 | 12.137±0.116 | 18.854±0.180 | 13.44±0.128
    OpenEvolve: 8.639±0.042 | 12.074±0.053 | 18.792±0.067 | 12.92±0.046
    RefineEvo: 8.541±0.031 | 11.868±0.034 | 18.476±0.049 | 11.54±0.023
  notes:
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - The paper does not name its start nodes on TSPLIB.
