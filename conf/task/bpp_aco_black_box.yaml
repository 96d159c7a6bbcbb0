# @package _global_
# Offline bin packing: guide an ant colony without being told the problem
defaults:
  - override /protocol: roco

task:
  _target_: hardcase.tasks.colony.black_box.Packings
  name: bpp_aco_black_box
  starter: classical
  ants: 20
  iterations: ${by_budget:{paper:100,quick:15,smoke:3}}
  test_iterations: 100
  families: ${by_protocol:{roco:[uniform],cvar:[uniform,middling]}}
  scales: ${by_protocol:{roco:[500],cvar:[250,500]}}
  train_scales: [500]
  heldout_scales: [500]
  transfer_scales: [700, 1000]
  train_size: 5
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
