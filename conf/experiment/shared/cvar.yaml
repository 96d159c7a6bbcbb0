# What the tables of "CVaR Selection Pressure for Robust Metaheuristic Discovery" share
title: CVaR-RMD
protocol: cvar
overrides:
  method.final_selection: 0  # the paper freezes the archive's leader
published: >-
  The published figures are GPT-4o's over 15 seeds, and are not comparable with ours: the paper does not give
  its generators, and its losses cannot follow from its stated references (NEH would score 0 against itself).
axes:
  pair:
    Mean-RMD: {method: mean}
    CVaR-RMD: {method: cvar}
  mean_and_tail:
    Mean ↓: {figure: mean}
    ${figure}: {figure: cvar}
  three_figures:
    Mean ↓: {figure: mean}
    ${figure}: {figure: cvar}
    Failed % ↓: {figure: failures}
  four_figures:
    Mean ↓: {figure: mean}
    ${figure}: {figure: cvar}
    Max ↓: {figure: max}
    Failed % ↓: {figure: failures}
  pair_by_task:
    Bin packing: {task: binpack, each: pair}
    CVRP: {task: cvrp, each: pair}
    Flow shop: {task: flowshop, each: pair}
