"""For whoever writes an assignment: from a solution notebook to a handout and its key."""
