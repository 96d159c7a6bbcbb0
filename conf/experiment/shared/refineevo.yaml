# What the tables of "RefineEvo: Planning-Guided Heuristic Evolution with Bidirectional Experience" share
title: RefineEvo
protocol: refineevo
published: >-
  The published figures come from the authors' own code, prompts and embedding model, with 1,000 candidates
  and, unless another is named, DeepSeek-V3.
axes:
  methods:
    FunSearch: {method: funsearch}
    EoH: {method: eoh}
    ReEvo: {method: reevo}
    HSEvo: {method: hsevo}
    MCTS-AHD: {method: mcts_ahd}
    RefineEvo: {method: refineevo}
  five_methods:
    EoH: {method: eoh}
    ReEvo: {method: reevo}
    HSEvo: {method: hsevo}
    MCTS-AHD: {method: mcts_ahd}
    RefineEvo: {method: refineevo}
  three_methods:
    EoH: {method: eoh}
    ReEvo: {method: reevo}
    RefineEvo: {method: refineevo}
  backbones:
    ${backbone}: {}
  greedy:
    Greedy: {control: 0}
  tsp:
    TSP, ${figure}: {task: tsp_construct, sizes: [100, 200, 500]}
  packing:
    Packing C=100, ${figure}:
      {task: binpack_weibull, family: weibull_c100, figure: excess, each: streams}
  streams:
    5k: {scale: 5000}
    10k: {scale: 10000}
    100k: {scale: 100000}
  tsplib:
    TSPLIB, ${figure}:
      {task: tsp_construct, suite: tsplib-refineevo, test: {task.suite: tsplib-refineevo}, figure: to_best}
  packing_5k:
    Packing 5k, ${figure}: {task: binpack_weibull, family: weibull_c100, scale: 5000, figure: excess}
  ablation:
    - tsplib
    - TSP 100, ${figure}: {task: tsp_construct, scale: 100}
    - packing_5k
  tsplib_instances:
    ts225: {instance: ts225}
    rat99: {instance: rat99}
    rl1889: {instance: rl1889}
    u1817: {instance: u1817}
    d1655: {instance: d1655}
    bier127: {instance: bier127}
    lin318: {instance: lin318}
    eil51: {instance: eil51}
    d493: {instance: d493}
    kroB100: {instance: kroB100}
    kroC100: {instance: kroC100}
    ch130: {instance: ch130}
    pr299: {instance: pr299}
    fl417: {instance: fl417}
    d657: {instance: d657}
    kroA150: {instance: kroA150}
    fl1577: {instance: fl1577}
    u724: {instance: u724}
    pr264: {instance: pr264}
    pr226: {instance: pr226}
    pr439: {instance: pr439}
