"""Breakpoints, pins and reruns."""
