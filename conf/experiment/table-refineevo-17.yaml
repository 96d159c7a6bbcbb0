title: Operator selection and refinement for each k
paper: refineevo
needs_model: true
stub: Variant
all: {method: refineevo}
rows:
  RefineEvo: {}
  Random selection:
    method.selection: random
    each: &counts {k=1: {method.k: 1}, k=2: {method.k: 2}, k=3: {method.k: 3}, k=4: {method.k: 4}}
  Planner selection: {each: *counts}
  Random mode: {method.mode: random}
  Refinement every k generations:
    method.refinement: interval
    each:
      k=2: {method.interval: 2}
      k=3: {method.interval: 3}
      k=4: {method.interval: 4}
      k=5: {method.interval: 5}
columns: ablation
notes:
  - Packing is at capacity 100.
published:
  source: Table 17
  rows:
    RefineEvo: 11.54 | 8.541 | 0.25
    Random selection, k=1: 18.08 | 8.948 | 0.52
    Random selection, k=2: 17.73 | 8.836 | 0.43
    Random selection, k=3: 17.70 | 8.787 | 0.40
    Random selection, k=4: 15.14 | 8.639 | 0.30
    Planner selection, k=1: 17.16 | 8.907 | 0.43
    Planner selection, k=2: 15.94 | 8.673 | 0.40
    Planner selection, k=3: 14.95 | 8.657 | 0.40
    Planner selection, k=4: 13.15 | 8.603 | 0.27
    Random mode: 14.74 | 8.665 | 0.27
    Fixed interval, k=2: 22.41 | 8.945 | 0.51
    Fixed interval, k=3: 14.05 | 8.651 | 0.28
    Fixed interval, k=4: 16.64 | 8.668 | 1.71
    Fixed interval, k=5: 14.73 | 8.727 | 0.42
  notes:
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
    - The paper does not name its start nodes on TSPLIB.
