defaults:
  - common
  - protocol: null
  - task: null
  - budget: null
  - _self_

runs: null
program: null
split: [heldout, transfer, public]
instances: null
baseline: null
controls: true
archive: false
q: 0.9
earlier: null
report: outputs/report

hydra:
  sweep:
    dir: ${report}/.sweeps
  help:
    app_name: evaluate
    template: |
      evaluate: replay frozen programs on instances that the search never saw.

        evaluate runs=outputs
        evaluate runs=outputs/cvrp split=public
        evaluate task=tsp_construct program=mine.py instances=my/files/

      Keys:
        runs                  a folder with runs anywhere below it, or a list of folders (outputs)
        program               with task: a file, a folder, a classical heuristic's name, or discovered
        split                 one or a list of heldout, transfer, public (all three)
        instances             a file or a folder, in place of the splits
        baseline              a row, classical heuristic or file to compare with (the best control)
        controls              with runs: replay each task's classical heuristics too (true)
        archive               replay each run's archive as well as its best.py (false)
        q                     the tail level of the reported CVaR (0.9)
        earlier               numbers of candidates at which each run's leader is replayed too
        budget                test sets of this size, in place of each run's own
        report                where the report is written (outputs/report)
        data_dir              public instances (a user cache, filled on first use)
        workers               processes that run programs (the usable cores)
        time_limit            CPU seconds for one execution (the protocol's, by split)
        sandbox               kernel, or portable where the kernel cannot confine programs

      ${choices:task,budget,protocol,executor}
