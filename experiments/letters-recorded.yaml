# The same letters, in a café and in a street.
output: results/letters-recorded
recognition:
  corpus: data/grid.csv
  speakers: [s1]
  vocabulary: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, x, y, z]
  split: utterances
  noises: [data/cafe.ogg, data/city.ogg]
  snrs: [20, 10, 5, 0, -5]
