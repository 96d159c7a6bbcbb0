# Genetic programming on syntax trees: no language model, key or download
_target_: hardcase.llm.mutator.Mutator
