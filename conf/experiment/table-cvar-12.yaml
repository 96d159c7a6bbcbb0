title: CVaR-RMD against Mean-RMD, with tests and effect sizes
paper: cvar
stub: Task
rows:
  Mean loss ↓:
    figure: mean
    each: &tasks {Bin packing: {task: binpack}, CVRP: {task: cvrp}, Flow shop: {task: flowshop}}
  ${figure}: {figure: cvar, each: *tasks}
  Failed % ↓: {figure: failures, each: *tasks}
columns:
  - pair
  - Comparison:
      method: cvar
      against: {method: mean}
      each:
        Change: {show: change}
        95% interval: {show: interval}
        p: {show: p}
        Holm p: {show: holm}
        Cohen's d: {show: d}
notes:
  - >-
    The interval is of CVaR-RMD less Mean-RMD. From 10 seeds up it and p come from a paired two-sided
    bootstrap with 10,000 resamples, and Holm's correction is over the table's tests. With fewer there is a
    t-interval and no p.
  - d is the difference over the pooled deviation between seeds, so a negative one favours CVaR-RMD.
  - n/a stands for too few seeds or instances, no variance, or a change from 0.
published:
  source: Table 12
  columns: [Mean-RMD, CVaR-RMD, Change, Cohen's d]
  rows:
    Mean, bin packing: 6.56±0.06 | 6.31±0.04 | -3.8% | 0.58
    Mean, CVRP: 7.20±0.06 | 7.08±0.05 | -1.7% | 0.64
    Mean, flow shop: 5.95±0.04 | 5.96±0.04 | +0.2% | -0.18
    CVaR, bin packing: 9.88±0.15 | 9.29±0.11 | -6.0% | 1.21
    CVaR, CVRP: 11.04±0.17 | 10.41±0.14 | -5.7% | 1.08
    CVaR, flow shop: 9.26±0.13 | 8.81±0.11 | -4.9% | 0.94
    Failed %, bin packing: 1.9±0.3 | 1.1±0.2 | -0.8 pp | 0.82
    Failed %, CVRP: 2.8±0.4 | 1.7±0.3 | -1.1 pp | 0.87
    Failed %, flow shop: 2.1±0.3 | 1.3±0.2 | -0.8 pp | 0.76
  notes:
    - >-
      The published d is positive in favour of CVaR-RMD, and does not follow from the means and deviations
      beside it.
