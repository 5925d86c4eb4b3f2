"""Turning the calls that a program makes to custom ops into checks of their rules.

A recording holds copies, and never a tensor of the program's. However many calls it hears, it
keeps a bounded number for each op, and those are the ones that differ most.
"""
