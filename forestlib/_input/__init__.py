"""Between the user and the algorithms: parameters, tables, targets and saved models."""
