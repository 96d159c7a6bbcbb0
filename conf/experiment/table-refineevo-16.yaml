title: Spread over seeds on online bin packing
paper: refineevo
rows: methods
columns: packing
notes:
  - We lack the paper's rivals here, PartEvo and OpenEvolve, so our own baselines stand in.
published:
  source: Table 16
  rows:
    PartEvo: 0.34±0.05 | 0.22±0.02 | 0.02±0.01
    OpenEvolve: 0.28±0.03 | 0.16±0.01 | 0.01±0.01
    RefineEvo: 0.25±0.03 | 0.19±0.02 | 0.01±0.01
  notes:
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
