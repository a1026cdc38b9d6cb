"""Schemes that build a multiclass classifier from private releases."""
