"""What a notebook is allowed, unless the instructor says otherwise."""

SECONDS = 30  # of CPU, for each top-level statement
MEGABYTES = 2048
