"""The one engine behind every sort: legs, trading and returns."""
