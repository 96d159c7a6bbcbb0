# @package _global_
# Vehicle routing: write the heuristic that guides an ant colony
defaults:
  - override /protocol: roco

task:
  _target_: hardcase.tasks.colony.white_box.Routes
  name: cvrp_aco
  starter: classical
  ants: ${by_protocol:{roco:20,refineevo:30}}
  iterations: 100
  test_iterations: ${by_protocol:{roco:500,refineevo:200}}
  families: ${by_protocol:{roco:[uniform],cvar:[uniform,clustered]}}
  scales: ${by_protocol:{roco:[50],cvar:[30,50,70]}}
  train_scales: [50]
  heldout_scales: [50]
  transfer_scales: [100, 200, 500]
  train_size: 10
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
