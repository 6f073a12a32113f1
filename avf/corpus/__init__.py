"""Manifests, alignments, annotations and media decoding."""
