title: Spread over seeds under black-box prompts
paper: roco
layout: points
seeds: 4
rows: methods
columns:
  TSP: {task: tsp_aco_black_box, sizes: [200]}
  OP: {task: op_aco_black_box, sizes: [200]}
  CVRP: {task: cvrp_aco_black_box, sizes: [200]}
  MKP: {task: mkp_aco_black_box, sizes: [500]}
  Packing: {task: bpp_aco_black_box, sizes: [1000]}
