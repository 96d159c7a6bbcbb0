title: Ways to retrieve lessons
paper: refineevo
needs_model: true
stub: Retrieval
all: {method: refineevo}
rows:
  Random: {method.retrieval: random}
  TF-IDF: {method.retrieval: tfidf}
  Semantic: {}
columns: [tsp, packing]
published:
  source: Table 8
  rows:
    Random: 8.742 | 12.247 | 19.528 | 0.43 | 0.28 | 0.03
    TF-IDF: 8.657 | 12.107 | 19.081 | 0.36 | 0.20 | 0.01
    Semantic: 8.541 | 11.868 | 18.476 | 0.25 | 0.19 | 0.01
  notes:
    - >-
      Only the 100-node tours are on the paper's instances. At the other sizes nearest neighbour is within
      1% of its published row.
    - >-
      The paper's packing figures at capacity 100 are not comparable with ours: best fit's published excess
      is 2.26%, and the stated distribution gives about 4%.
