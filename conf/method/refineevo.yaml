# RefineEvo: a planner picks and rewrites the operators, and lessons from past offspring guide the next
_target_: hardcase.methods.refineevo.search
name: refineevo
ranking: objective
q: 0.9
initial: ${by_budget:{paper:30,quick:16,smoke:6}}
population: ${by_budget:{paper:10,quick:6,smoke:3}}
offspring: ${by_budget:{paper:${.population},quick:6,smoke:2}}
batch: ${.offspring}   # 1 is Algorithm 1 to the letter

selection: planner     # planner, all or random
mode: planner          # planner or random
k: null                # exactly so many operators in each generation
refinement: planner    # planner, none, stagnation or interval
interval: 3            # for the last two
rate_window: 1
history_window: 3

experience: both       # both, positive, negative or none
trajectory: true
retrieval: semantic    # semantic, tfidf, random or newest
retrieved: 3           # from each pool
newest_tokens: 2000    # for retrieval=newest
contradiction: 0.9     # null: no such rule
pool: null             # a run's folder or its experience.json, to start from
frozen: false
embeddings:
  model: local         # or any litellm name; the rest are as under llm
  compatible: false
  api_base: null
  api_key_env: null
  input_price: null
  concurrency: 16
  timeout: 60
  patience: 900

archive: ${by_budget:{paper:8,quick:4,smoke:2}}
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
