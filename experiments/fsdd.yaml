# Digits without video, with each speaker left out in turn. Whisper needs the `encoders` extra.
output: results/fsdd
recognition:
  corpus: data/fsdd.csv
  folds: 6
  noises: [data/city.ogg]
  snrs: [10, 0]
  features: {whisper: {encoder: openai/whisper-tiny}}
  methods: [audio, robust, whisper, whisper_robust]
