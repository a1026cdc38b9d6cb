"""Delimited text: finding the table among the lines, and splitting its rows."""
