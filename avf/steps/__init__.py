"""What the workflow's rules call: read files, call the library, write files."""

UNPUBLISHED = "unpublished/"  # a bundle's members that only later jobs read
