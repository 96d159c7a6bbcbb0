title: Lessons from one task, used on another
paper: refineevo
needs_model: true
stub: Source of the lessons
all: {method: refineevo}
rows:
  None: {method.experience: none}
  TSP: {pool_from: tsp_construct, method.frozen: true}
  Knapsack: {pool_from: kp_construct, method.frozen: true}
  Packing: {pool_from: binpack_weibull, method.frozen: true}
columns:
  TSP, ${figure}: {task: tsp_construct, sizes: [100, 500]}
  Knapsack, ${figure}: {task: kp_construct, sizes: [100, 500]}
  Packing, ${figure}:
    task: binpack_weibull
    family: weibull_c100
    figure: excess
    each: {5k: {scale: 5000}, 10k: {scale: 10000}}
notes:
  - >-
    A run starts from the final pool of the source's run with the same seed, and learns nothing more.
    Packing is at capacity 100.
published:
  source: Table 7
  columns: [None, TSP, Knapsack, Packing]
  rows:
    Tested on TSP 100: 8.687 | 8.602 | 8.813 | 8.657
    Tested on TSP 500: 18.997 | 18.686 | 19.294 | 18.832
    Tested on knapsack 100: 40.659 | 40.666 | 40.668 | 40.660
    Tested on knapsack 500: 90.677 | 90.675 | 90.684 | 90.679
    Tested on packing 5k: 0.38 | 0.28 | 0.31 | 0.25
    Tested on packing 10k: 0.25 | 0.20 | 0.25 | 0.20
  notes:
    - Here the sources are the columns.
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
