# The same letters, with a picture that is early, late, blurred or frozen.
output: results/bad-picture
recognition:
  corpus: data/grid.csv
  speakers: [s1]
  vocabulary: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, x, y, z]
  split: utterances
  noises: [data/cafe.ogg]
  snrs: [0]
  degradations: {offset: [-0.2, -0.08, 0.08, 0.2], blur: [3, 8], dropout: [0.5, 1]}
  methods: [two_level, robust_audio, robust]
  final_model: false
