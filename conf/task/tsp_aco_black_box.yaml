# @package _global_
# Travelling salesman: guide an ant colony without being told the problem
defaults:
  - override /protocol: roco

task:
  _target_: hardcase.tasks.colony.black_box.Tours
  name: tsp_aco_black_box
  starter: classical
  ants: 30
  iterations: ${by_protocol:{roco:200,refineevo:100}}
  test_iterations: ${by_protocol:{roco:500,refineevo:200}}
  families: ${by_protocol:{roco:[uniform],cvar:[uniform,clustered]}}
  scales: ${by_protocol:{roco:[50],cvar:[30,50,70]}}
  train_scales: [50]
  heldout_scales: [50]
  transfer_scales: ${by_protocol:{roco:[100,200],refineevo:[100,200,500]}}
  train_size: 5
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
