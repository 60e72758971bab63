"""How binary trees grow: the criteria, the splitters, the stopping rules and the loops."""
