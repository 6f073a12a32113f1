# The letters in one GRID speaker's sentences, in the recognition paper's four noises.
output: results/letters
recognition:
  corpus: data/grid.csv
  speakers: [s1]
  vocabulary: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, x, y, z]
  split: utterances
