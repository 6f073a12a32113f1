"""Isolated-word recognition with HMMs and stream fusion."""
