"""The ratings table and its ids, readers, downloads, splits, click logs and the graph."""
