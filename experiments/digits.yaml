# The digits in one GRID speaker's sentences.
output: results/digits
recognition:
  corpus: data/grid.csv
  speakers: [s1]
  vocabulary: [zero, one, two, three, four, five, six, seven, eight, nine]
  split: utterances
  noises: [white, data/cafe.ogg]
  snrs: [20, 10, 0, -5]
