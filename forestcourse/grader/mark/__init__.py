"""From what a learner's code returned to points and feedback."""
