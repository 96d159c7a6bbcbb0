title: Online bin packing of Weibull streams
paper: refineevo
all: {task: binpack_weibull, figure: excess}
rows:
  - First fit: {control: first_fit}
    Best fit: {control: best_fit}
    Sum-of-Squares: {control: sum_of_squares}
  - methods
columns:
  Capacity 100, ${figure}: {family: weibull_c100, each: streams}
  Capacity 500, ${figure}: {family: weibull_c500, each: streams}
notes:
  - Sum-of-Squares is a classical heuristic that the paper does not have.
published:
  source: Table 2
  rows:
    First Fit: 2.40 | 2.29 | 2.14 | 0.50 | 0.50 | 0.44
    Best Fit: 2.26 | 2.18 | 2.06 | 0.50 | 0.45 | 0.42
    FunSearch: 2.25 | 2.20 | 2.06 | 0.10 | 0.05 | 0.01
    EoH: 0.39 | 0.22 | 0.02 | 0.10 | 0.05 | 0.01
    ReEvo: 0.71 | 0.25 | 0.04 | 0.10 | 0.05 | 0.01
    LLM-LNS: 0.54 | 0.33 | 0.03 | 0.99 | 0.47 | 0.04
    HSEvo: 0.33 | 0.20 | 0.02 | 0.50 | 0.45 | 0.42
    MCTS-AHD: 0.31 | 0.20 | 0.02 | 0.50 | 0.45 | 0.42
    RefineEvo: 0.25 | 0.19 | 0.01 | 0.05 | 0.05 | 0.00
  notes:
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
    - At capacity 500 the classical rows agree with the published ones.
