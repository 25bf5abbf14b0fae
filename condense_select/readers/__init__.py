"""Turns files into text, and tables into rows."""
