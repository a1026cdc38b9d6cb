"""Plotly figures, as plain data. Building them through plotly.py costs more than the trials."""
