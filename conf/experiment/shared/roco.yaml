# What the tables of "RoCo: Role-Based LLMs Collaboration for Automatic Heuristic Design" share
title: RoCo
protocol: roco
published: >-
  The published figures come from the authors' own code and prompts, with GPT-4o-mini and 400 candidates.
axes:
  methods:
    EoH: {method: eoh}
    ReEvo: {method: reevo}
    HSEvo: {method: hsevo}
    MCTS-AHD: {method: mcts_ahd}
    RoCo: {method: roco}
