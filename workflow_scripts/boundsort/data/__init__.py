"""From the user's files to the panel and the market's series."""
