# As it stands, this runs all three studies on a synthetic demo corpus. To use your own recordings,
# name a manifest as `corpus`, and delete the studies that you do not need.
# Paths are relative to this file. A key that is left out takes its default.

output: results # where everything goes
seed: 0 # every random choice follows from it
protocol: held_out # or published, which tunes on the test data as the papers did
# include: [mine.smk] # Snakemake rules of your own, which run when you name their files
# face_model: yunet.onnx # left out, YuNet is downloaded once, when first needed

# aligner: # for rows that have a transcript and no alignment
#   dictionary: words.dict # more pronunciations: a word and its phones on each line
#   model: my-model # a pocketsphinx acoustic model's folder, for another language
#   verify: true # false keeps transcripts that fit the sound badly, as with a strong accent

# tiers: # of TextGrids and ELAN files, where they have other names
#   words: Wörter
#   prominence: accents # 0 and 1, or ToBI's labels

report:
  media: true # false leaves out faces and voices, for a report that you pass on
  # methods: [audio, two_level, robust_audio, robust] # only these in its figures and tables

recognition:
  corpus: demo # or a manifest, such as corpus.csv
  # vocabulary: [yes, no] # each aligned word in it is a token; left out, each row's label is
  framing: face # mouth: the lower face only; cropped: already a lip region
  split: speakers # utterances: the same speakers train and test; manifest: the fold column
  folds: 4 # no more than there are speakers, when splitting by speaker
  noises: [white, babble] # white, pink, car, f16, factory, operations, babble or audio files
  snrs: [20, 10, 0] # dB; clean speech is always included
  tau: [0, 2, 5] # frames of video on either side; one value (default 5) trains faster
  # band: 4000 # Hz; left out, the band that the recordings' sound fills
  # methods: [audio, video, li, two_level, robust] # default: all that the corpus allows
  # speakers: [s01, s02, s03, s04] # default: all
  # features: # each gives methods of its own
  #   bands: {function: ideas.py:bands, modality: audio, rate: 100}
  #   whisper: {encoder: openai/whisper-tiny} # needs the `encoders` extra
  #   lipnet: {rate: 25, modality: video} # a manifest column of .npy files
  # fusions: {best_of: {function: ideas.py:best_of, streams: [audio, video]}}
  # degradations: {offset: [-0.08, 0.08], blur: [3], dropout: [0.5]} # each in every noise
  # sweep: {mixtures: [1, 3, 5]} # the methods that it affects, once for each value
  # padding: 0.04 # seconds kept on either side of a word
  # cepstra: 12 # MFCCs, before deltas
  # lip_components: 12 # principal components of the lip images, before deltas
  # states_per_phone: 3 # fewer for very fast speech
  # lexicon: words.dict # phones of your words; if one is unknown, lengths set the states
  # mixtures: 3 # Gaussians a state; more need more training tokens
  # delay: 4 # frames by which cca_delay's video is earlier
  # hidden_units: 5 # of the weight network
  # epochs: 70 # of robust's networks; left out, fewer for a large corpus
  # inner_folds: 3 # for all tuning within a training part
  # final_model: true # false saves its training time, but `avf recognize` needs it
  # synthetic: false # true marks the report and its figures, for data that is not natural
  demo: {speakers: 8, words: 10, takes: 3} # the size of `corpus: demo`

sentences:
  corpus: demo # or a manifest with an alignment or a transcript in each row
  # grammar: commands.jsgf # left out, a bigram model of the training transcripts
  # keywords: [blue, green] # their error is also given alone
  split: utterances # speakers: the test speakers are unseen
  folds: 2
  noises: [babble]
  snrs: [0]
  methods: [audio, two_level, robust_audio, robust_video, robust]
  # As above: framing, band, speakers, features, fusions, degradations, sweep, cepstra,
  # lip_components, mixtures, final_model and synthetic.
  # tau: 5 # one value here
  # state_length: 0.04 # seconds of a word's typical length for each of its states
  # inner_folds: 6 # one of them is held out of each training part, for tuning
  epochs: 20 # of the networks; left out, up to 90 and fewer for a large corpus
  demo: {speakers: 2, sentences: 30}

prominence:
  corpus: demo # or a manifest; its rows with prominence tiers train, and the others are scored
  split: utterances # each speaker alone; speakers or manifest: shared classifiers
  repeats: 5 # random splits; the paper's 30 is the default
  noises: [car]
  snrs: [0, -10]
  # As above: framing, folds, band, methods, speakers, features, fusions, degradations, sweep,
  # inner_folds, final_model and synthetic.
  # test_share: 0.25 # of each random split
  # min_kappa: 0.5 # speakers whose annotators agree less are left out
  # c: [1, 8, 64] # the SVMs' search; time grows with each value
  # gamma: [0.125, 0.5, 2] # over the mean squared distance
  # dct_size: 20 # mouth DCT coefficients
  # audio_contour: 10 # DCT coefficients of each word's acoustic contours
  # video_contour: 7 # and of its visual ones
  demo: {speakers: 4, sentences: 60}
