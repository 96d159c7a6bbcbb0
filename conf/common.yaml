defaults:
  - executor: local
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

workers: null
time_limit: null
data_dir: null
sandbox: kernel

# Runs have folders of their own, so Hydra keeps none.
hydra:
  output_subdir: null
  callbacks:
    preflight:
      _target_: hardcase.cli.sweeps.Preflight
  run:
    dir: .
  sweep:
    subdir: .
