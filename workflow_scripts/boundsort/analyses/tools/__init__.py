"""What the analyses are made of: backtests, sorts and statistics."""
