title: Gain over plain ACO by size, in %
paper: refineevo
layout: lines
all: {against: {control: 0}, show: gain}
rows: five_methods
columns:
  TSP: {task: tsp_aco, sizes: [50, 100, 200, 500]}
  CVRP: {task: cvrp_aco, sizes: [50, 100, 200, 500]}
  MKP: {task: mkp_aco, sizes: [100, 200, 300, 500, 700]}
notes:
  - A gain is in % of plain ACO's mean objective on the same instances.
