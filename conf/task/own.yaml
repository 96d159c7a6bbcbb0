# @package _global_
# Your own problem, from one Python file: task.file=mine.py
defaults:
  - override /protocol: cvar

task:
  _target_: hardcase.tasks.own.OwnTask
  file: ???
  starter: classical
  # These four come from the file, unless they are set here.
  name: null
  families: null
  scales: null
  transfer_scales: null
  train_size: 64
  test_size: 512
  failure_loss: 100
  loss_cap: null
