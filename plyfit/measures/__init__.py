"""What follows from a person's parameters or moves: trees, predictions, ratings and blunders."""
