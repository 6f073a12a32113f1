"""Recognition of whole sentences: word graphs, the decoder, and streams that score states."""
