# @package _global_
# Online bin packing: score the bins for each item
defaults:
  - override /protocol: cvar

task:
  _target_: hardcase.tasks.binpack.OnlinePacking
  name: binpack
  starter: classical
  families: [uniform, normal, beta]
  scales: [100, 150, 200, 250, 300]
  transfer_scales: [400, 500, 600, 700, 800]
  train_size: 64
  test_size: 512
  failure_loss: 25
  loss_cap: null
