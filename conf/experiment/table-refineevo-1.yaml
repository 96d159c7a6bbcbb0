title: Constructive heuristics for the TSP and the knapsack
paper: refineevo
rows: [greedy, methods]
columns:
  TSP, ${figure}: {task: tsp_construct, sizes: [50, 100, 200, 500, 1000]}
  Knapsack, ${figure}: {task: kp_construct, sizes: [50, 100, 200, 500, 1000]}
published:
  source: Table 1
  rows:
    Greedy: 6.944 | 9.651 | 13.472 | 20.811 | 28.897 | 20.002 | 40.652 | 57.831 | 90.588 | 128.449
    POMO: 5.741 | 7.850 | 12.185 | 22.115 | 35.219 | 19.159 | 39.314 | 56.904 | 87.837 | 128.378
    FunSearch: 6.306 | 8.839 | 12.420 | 19.501 | 27.156 | 20.001 | 40.655 | 57.837 | 90.593 | 128.546
    EoH: 6.319 | 8.821 | 12.311 | 19.514 | 27.101 | 20.002 | 40.652 | 57.831 | 90.683 |
    ReEvo: 6.239 | 8.771 | 12.075 | 18.965 | 26.731 | 20.012 | 40.659 | 57.840 | 90.684 | 128.546
    HSEvo: 6.271 | 8.735 | 12.209 | 19.269 | 27.310 | 20.020 | 40.659 | 57.835 | 90.515 | 128.590
    MCTS-AHD: 6.214 | 8.732 | 12.247 | 19.194 | 26.717 | 20.007 | 40.655 | 57.830 | 90.683 | 128.842
    PartEvo: 6.221 | 8.701 | 12.137 | 18.854 | 26.632 | 20.002 | 40.652 | 57.831 | 90.688 | 128.845
    OpenEvolve: 6.204 | 8.639 | 12.074 | 18.792 | 26.211 | 20.013 | 40.663 | 57.843 | 90.682 | 128.836
    RefineEvo: 6.176 | 8.541 | 11.868 | 18.476 | 25.851 | 20.014 | 40.670 | 57.847 | 90.688 | 128.847
  notes:
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - The knapsacks up to 200 items are the paper's instances, and the larger ones are not.
    - The empty published cell is a heuristic that failed.
