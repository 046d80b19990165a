"""Company names: proposed from capital letters, judged by spaCy once, and then found by a compiled matcher."""
