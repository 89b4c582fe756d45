"""Answers a plain question about a table, when every word of it is accounted for. Otherwise it asks, or says why not."""
