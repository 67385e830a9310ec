"""Requests to the web, with limits and a guard against private addresses."""
