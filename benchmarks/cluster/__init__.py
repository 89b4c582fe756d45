"""Coordinators that share a PostgreSQL."""
