"""What the workflow's rules call: read files, call the library, write files."""
