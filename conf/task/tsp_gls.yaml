# @package _global_
# Travelling salesman: write the guide of a guided local search
defaults:
  - override /protocol: roco

task:
  _target_: hardcase.tasks.gls.GuidedTours
  name: tsp_gls
  starter: classical
  moves: 30
  iterations: 1200
  test_iterations: null  # null: the papers' moves and iterations for each size
  families: ${by_protocol:{roco:[uniform],cvar:[uniform,clustered]}}
  scales: ${by_protocol:{roco:[200],refineevo:[100],cvar:[100,150,200]}}
  train_scales: ${by_protocol:{roco:[200],refineevo:[100]}}
  heldout_scales: ${by_protocol:{roco:[200],refineevo:[100]}}
  transfer_scales: ${by_protocol:{roco:[20,50,100],refineevo:[50,200]}}
  train_size: 10
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
