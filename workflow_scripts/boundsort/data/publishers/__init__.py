"""The publishers' conventions, which the layouts share."""
