# @package _global_
# Multidimensional knapsack: write the heuristic that guides an ant colony
defaults:
  - override /protocol: roco

task:
  _target_: hardcase.tasks.colony.white_box.Loads
  name: mkp_aco
  starter: classical
  ants: 10
  iterations: 50
  test_iterations: 100
  families: ${by_protocol:{roco:[uniform],cvar:[uniform,correlated]}}
  scales: ${by_protocol:{roco:[100],cvar:[50,100,150]}}
  train_scales: [100]
  heldout_scales: [100]
  transfer_scales: [200, 300, 500, 700]
  train_size: 5
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
