"""Moot makes separate agents one team."""
