"""Reading a CSV file as people and spreadsheets save it."""
