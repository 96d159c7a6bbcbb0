# What the small budgets trim from every table and figure. `paper` trims nothing.
#   seeds: the most that are run unless SEEDS is given
#   size_factor: tests go up to this many times the held-out size
smoke: {seeds: 1, size_factor: 2}
quick: {seeds: 3, size_factor: 10}
