"""Choosing a method's parameters: sweeps, design, frontiers and SAPD's certificate."""
