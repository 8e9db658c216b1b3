"""What the tables report, as functions on arrays and frames."""
