"""Speed beside stock libraries and peers. `make bench` runs it; docs/speed.md has the method."""
