"""Turns the analyses' blocks into report.html, results.json, tables and figures."""
