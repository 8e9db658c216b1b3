"""Every table and figure. A module put here is found by `report.catalog`."""
