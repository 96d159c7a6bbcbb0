title: Ablations of RefineEvo's Planner
paper: refineevo
needs_model: true
stub: Variant
all: {method: refineevo}
rows:
  RefineEvo: {}
  Select all: {method.selection: all}
  Random mode: {method.mode: random}
  Random selection, k=4: {method.selection: random, method.k: 4}
  Planner selection, k=4: {method.k: 4}
  No refinement: {method.refinement: none}
  Refinement on stagnation, k=3: {method.refinement: stagnation, method.interval: 3}
  Select all, no refinement: {method.selection: all, method.refinement: none}
columns: ablation
notes:
  - k is the paper's choice, and is not chosen again on our tests. Packing is at capacity 100.
published:
  source: Table 5
  rows:
    RefineEvo: 11.54 | 8.541 | 0.25
    Select All: 11.63 | 8.496 | 0.25
    Random Mode: 14.74 | 8.665 | 0.27
    Random Selection (best k=4): 15.14 | 8.639 | 0.30
    Planner Selection (best k=4): 13.15 | 8.603 | 0.27
    w/o Refinement: 15.63 | 8.702 | 0.30
    Fixed-Interval Refinement (best k=3): 14.05 | 8.651 | 0.28
    Select All & w/o Refinement: 14.76 | 8.632 | 0.27
  notes:
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
    - The paper does not name its start nodes on TSPLIB.
