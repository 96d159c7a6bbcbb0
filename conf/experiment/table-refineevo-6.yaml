title: Ablations of RefineEvo's experience pool
paper: refineevo
needs_model: true
stub: Variant
all: {method: refineevo}
rows:
  RefineEvo: {}
  No experience: {method.experience: none}
  No negative lessons: {method.experience: positive}
  No positive lessons: {method.experience: negative}
  No situation: {method.retrieval: newest}
  No trajectory: {method.trajectory: false}
  No trajectory or situation: {method.trajectory: false, method.retrieval: newest}
columns: ablation
notes:
  - >-
    Without the situation, a prompt gets the newest lessons that fit its limit. Packing is at capacity 100.
published:
  source: Table 6
  rows:
    RefineEvo: 11.54 | 8.541 | 0.25
    w/o Experience: 15.91 | 8.687 | 0.38
    w/o Negative Experience: 13.94 | 8.662 | 0.34
    w/o Positive Experience: 12.92 | 8.640 | 0.29
    w/o situation: 14.33 | 8.635 | 0.33
    w/o trajectory: 15.32 | 8.642 | 0.36
    w/o trajectory & situation: 15.51 | 8.645 | 0.37
  notes:
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
    - The paper does not name its start nodes on TSPLIB.
