"""From a file of any type to columns of numbers, dates and labels."""
