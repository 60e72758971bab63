"""A deck of slides for each lesson, cut from the lesson's own page."""
