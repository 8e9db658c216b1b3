"""One module for each convention that data arrives in. Each returns a `Source`."""
