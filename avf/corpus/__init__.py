"""Manifests, alignments, annotations and media decoding."""

LONGEST_SIDE = 960  # larger frames are shrunk while decoding
