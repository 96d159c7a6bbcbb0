# Your own method, from one Python file: method.file=mine.py
file: ???
name: null  # the file's
ranking: objective
q: 0.9
archive: 8
final_selection: 0
final_tuning: 0
simplify: false
trial_size: 4
prompts: null
