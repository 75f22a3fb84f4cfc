"""Files to checked rows. Each format has one reader, and all share the same `checks`."""
