"""Running a learner's code, within limits and away from the answers."""
