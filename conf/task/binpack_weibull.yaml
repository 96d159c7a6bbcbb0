# @package _global_
# Online bin packing of long Weibull streams: score the bins for each item
defaults:
  - override /protocol: refineevo

task:
  _target_: hardcase.tasks.binpack.WeibullPacking
  name: binpack_weibull
  starter: classical
  families: [weibull_c100, weibull_c500]
  scales: ${by_budget:{paper:[1000,5000],quick:[1000],smoke:[200]}}
  train_scales: ${by_budget:{paper:[1000,5000],quick:[1000,5000],smoke:[200]}}
  heldout_scales: [5000]
  transfer_scales: ${by_budget:{paper:[10000,100000],quick:[10000],smoke:[10000]}}
  train_size: 1
  test_size: 64
  test_part: test
  failure_loss: 100
  loss_cap: null
