title: Guided local search on the TSP
paper: refineevo
all: {task: tsp_gls}
rows:
  - Plain GLS: {control: 0}
  - five_methods
columns:
  TSP 50:
    scale: 50
    each: &figures
      - ${figure}: {figure: to_best, digits: 4}
      - ms ↓: {figure: time}
  TSP 100: {scale: 100, each: *figures}
  TSP 200: {scale: 200, each: *figures}
notes:
  - >-
    A gap is the ratio of the mean tour to LKH's. A time is the CPU time for one instance, search included.
published:
  source: Table 4
  columns: [TSP 50 gap %, TSP 50 ms, TSP 100 gap %, TSP 100 ms, TSP 200 gap %, TSP 200 ms]
  rows:
    GLS: 0.0169 | 21.5 | 0.0023 | 1014.3 | 0.2840 | 1570.8
    EoH: 0.0041 | 34.6 | 0.0035 | 1076.9 | 0.4368 | 1785.9
    ReEvo: 0.0000 | 22.5 | 0.0101 | 1041.2 | 0.3045 | 1617.0
    LLM-LNS: 0.0000 | 39.1 | 0.0475 | 1051.8 | 0.3873 | 1590.1
    MCTS-AHD: 0.0000 | 18.2 | 0.0006 | 849.2 | 0.2339 | 1331.9
    RefineEvo: 0.0000 | 17.0 | 0.0000 | 843.7 | 0.2240 | 1326.8
  notes:
    - >-
      Our guided local search has other moves and is stronger, so compare a heuristic with the plain row of
      its own block.
    - The published times are from another machine.
