# One GRID speaker's whole sentences.
output: results/sentences
sentences:
  corpus: data/grid.csv
  speakers: [s1]
  grammar: grid.jsgf
  split: utterances
  noises: [white, data/cafe.ogg]
  snrs: [10, 0, -5]
