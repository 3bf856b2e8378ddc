"""Carries out a plan: launches its jobs, runs each in child processes and records the outcome."""
