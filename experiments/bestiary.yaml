# The main prominence of natural sentences, tested on speakers whom training has not met.
output: results/bestiary
prominence:
  corpus: data/bestiary/manifest.csv
  split: speakers
  noises: [data/cafe.ogg]
  snrs: [5]
  # features: {whisper: {encoder: openai/whisper-tiny}} # adds whisper_learned
