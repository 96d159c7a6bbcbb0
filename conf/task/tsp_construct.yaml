# @package _global_
# Travelling salesman: choose the tour's next node
defaults:
  - override /protocol: refineevo

task:
  _target_: hardcase.tasks.constructive.TourBuilding
  name: tsp_construct
  starter: classical
  unvisited: set  # or array: nearest first, as in LLM4AD
  suite: tsplib  # or tsplib-refineevo: its 21 instances, each from three start nodes
  families: ${by_protocol:{refineevo:[uniform],cvar:[uniform,clustered]}}
  scales: ${by_protocol:{refineevo:[100],roco:[50],cvar:[50,75,100]}}
  train_scales: ${by_protocol:{refineevo:[100],roco:[50]}}
  heldout_scales: ${by_protocol:{refineevo:[100],roco:[50]}}
  transfer_scales: ${by_protocol:{refineevo:[50,200,500,1000],roco:[100,200,500,1000]}}
  train_size: 64
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
