"""What is particular to loading each input table."""
