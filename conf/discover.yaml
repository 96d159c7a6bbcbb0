defaults:
  - common
  - protocol: cvar
  - task: cvrp
  - method: cvar
  - llm: mutator
  - budget: quick
  - _self_

seed: 0
out: outputs
racing: true
label: null
dry_run: false
reuse: null
train: null
holdout: 0.25

hydra:
  sweep:
    dir: ${out}/.sweeps
  help:
    app_name: discover
    template: |
      discover: search for a heuristic, and freeze the best program.

        discover method=cvar task=cvrp seed=0..14
        discover method=roco task=op_aco llm=gpt-4o-mini budget=paper budget.usd=5
        discover -m method=cvar,mean task=binpack,flowshop seed=0..2

      ${choices:method,task,llm,budget,protocol,executor}
      The task chooses the protocol. Other keys:
        seed                  an integer, or an inclusive range A..B
        out                   where runs are written (outputs)
        budget.candidates     the length of the search
        budget.calls, .tokens, .usd, .minutes
                              caps on each run; budget.total_usd caps all seeds together
        task.starter          classical, none, or a program file
        train, holdout        your own instance files to train on, and the share kept for evaluate (0.25)
        workers               processes that run programs (the usable cores)
        time_limit            CPU seconds for one execution (the protocol's)
        racing                reject hopeless offspring early, which changes no result (true)
        label                 this variant's name in tables
        dry_run               print the runs, calls and cost, and stop (false)
        reuse                 runs whose replies answer identical requests
        sandbox               kernel, or portable where the kernel cannot confine programs

      Add `--cfg job --resolve` to any command to see all of its settings.
