"""The machinery that makes the algorithms fast. Only lesson 18 looks in here."""
