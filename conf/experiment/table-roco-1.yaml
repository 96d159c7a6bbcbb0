title: Ant-colony heuristics from white-box prompts
paper: roco
rows:
  - Plain ACO: {control: 0}
  - methods
columns:
  TSP, ${figure}: {task: tsp_aco, sizes: [50, 100, 200]}
  OP, ${figure}: {task: op_aco, sizes: [50, 100, 200]}
  CVRP, ${figure}: {task: cvrp_aco, sizes: [50, 100, 200]}
  MKP, ${figure}: {task: mkp_aco, sizes: [100, 200, 500]}
  Packing, ${figure}: {task: bpp_aco, sizes: [500, 700, 1000]}
published:
  source: Table 1
  rows:
    ACO: 6.064 | 9.042 | 13.555 | 14.981 | 29.979 | 53.380 | 11.623 | 19.131 | 35.441 | 21.673 | 42.802 | 102.320 | 209.132 | 291.436 | 416.412
    DeepACO: 5.811 | 8.186 | 11.615 | 14.574 | 30.474 | 55.458 | 9.130 | 15.242 | 27.057 | 21.958 | 43.170 | 102.975 | 203.125 | 286.685 | 406.822
    EoH: 5.830 | 8.247 | 11.771 | 15.284 | 31.242 | 56.320 | 9.379 | 15.642 | 27.801 | 23.141 | 41.952 | 101.472 | 204.578 | 218.516 | 408.672
    ReEvo: 5.770 | 8.091 | 11.619 | 15.267 | 31.161 | 56.380 | 9.095 | 15.570 | 27.723 | 23.039 | 41.576 | 98.932 | 205.141 | 287.125 | 409.531
    HSEvo: 5.830 | 8.315 | 12.058 | 14.910 | 30.414 | 54.791 | 9.589 | 16.426 | 29.499 | 23.277 | 42.454 | 102.993 | 205.187 | 287.063 | 409.500
    MCTS-AHD: 5.790 | 8.052 | 11.380 | 15.652 | 31.428 | 56.205 | 9.369 | 15.938 | 28.375 | 23.207 | 42.353 | 103.110 | 202.906 | 283.797 | 404.734
    RoCo: 5.766 | 8.115 | 11.672 | 15.586 | 31.653 | 57.365 | 8.966 | 15.148 | 27.262 | 23.249 | 42.479 | 103.580 | 202.891 | 283.734 | 404.766
  notes:
    - >-
      The published plain ACO row is not reproduced everywhere: on the field's sets, tours are 1 to 3%
      longer and orienteering prizes about 2% lower, and the published knapsacks are evidently other
      instances. Compare within a block only.
    - >-
      The 218.516 for EoH on 700 items is far below any other packing of that size, and probably a misprint.
