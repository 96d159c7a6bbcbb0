title: Tokens that a search of the constructive TSP takes
paper: refineevo
needs_model: true
all: {task: tsp_construct}
rows: methods
columns:
  Thousands of tokens:
    each:
      Completion ↓: {figure: completion_tokens}
      With prompts ↓: {figure: tokens}
notes:
  - Every role counts, and so do replies that had to be asked for again.
published:
  source: Table 22
  rows:
    HSEvo: 497 |
    PartEvo: 507 |
    RefineEvo: 511 |
    MCTS-AHD: 585 |
    EoH: 595 |
    ReEvo: 751 |
  notes:
    - >-
      The published counts are approximate. Our MCTS-AHD asks for fewer descriptions than its authors' code
      does.
