"""Answers a plain question about a table when every word is accounted for. Otherwise it asks, or says why not."""
