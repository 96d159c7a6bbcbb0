title: Ant-colony heuristics from black-box prompts
paper: roco
rows: methods
columns:
  TSP, ${figure}: {task: tsp_aco_black_box, sizes: [50, 100, 200]}
  OP, ${figure}: {task: op_aco_black_box, sizes: [50, 100, 200]}
  CVRP, ${figure}: {task: cvrp_aco_black_box, sizes: [50, 100, 200]}
  MKP, ${figure}: {task: mkp_aco_black_box, sizes: [100, 200, 500]}
  Packing, ${figure}: {task: bpp_aco_black_box, sizes: [500, 700, 1000]}
published:
  source: Table 2
  rows:
    EoH: 5.823 | 8.263 | 11.885 | 15.250 | 31.162 | 56.364 | 9.321 | 15.732 | 27.881 | 23.137 | 41.943 | 101.556 | 204.313 | 285.859 | 407.719
    ReEvo: 5.767 | 8.096 | 11.597 | 15.238 | 31.290 | 56.643 | 9.472 | 16.293 | 28.983 | 23.318 | 42.719 | 104.236 | 204.203 | 285.906 | 407.891
    HSEvo: 5.826 | 8.286 | 11.867 | 15.205 | 30.589 | 51.874 | 9.849 | 17.455 | 31.393 | 23.155 | 42.022 | 101.820 | 204.203 | 285.844 | 407.672
    MCTS-AHD: 5.834 | 8.243 | 11.785 | 15.038 | 30.882 | 50.887 | 9.293 | 15.683 | 27.805 | 23.269 | 42.530 | 103.781 | 204.281 | 285.953 | 407.781
    RoCo: 5.837 | 8.244 | 11.763 | 15.309 | 31.239 | 56.716 | 9.283 | 15.706 | 27.782 | 23.297 | 42.637 | 104.241 | 204.312 | 285.734 | 407.688
  notes:
    - >-
      The paper's knapsacks are evidently other instances, and its plain ACO differs from ours by up to 3%
      on the other problems. Compare within a block only.
