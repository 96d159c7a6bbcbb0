title: Convergence of the ant colony under each heuristic
paper: refineevo
layout: curves
all: {figure: convergence}
rows:
  - Plain ACO: {control: 0}
  - five_methods
columns:
  TSP 50: {task: tsp_aco, scale: 50}
  CVRP 50: {task: cvrp_aco, scale: 50}
  MKP 100: {task: mkp_aco, scale: 100}
