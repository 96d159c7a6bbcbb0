title: Progress in training on the five ant-colony tasks
paper: roco
layout: curves
all: {figure: progress}
rows: methods
columns:
  TSP: {task: tsp_aco}
  MKP: {task: mkp_aco}
  OP: {task: op_aco}
  Packing: {task: bpp_aco}
  CVRP: {task: cvrp_aco}
