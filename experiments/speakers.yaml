# GRID's digits, tested on speakers whom training has not met.
output: results/speakers
recognition:
  corpus: data/grid-few.csv
  vocabulary: [zero, one, two, three, four, five, six, seven, eight, nine]
