"""The ops that lack a batching rule: finding them, ranking them, and writing rules for them.

A *dialect* is what this needs of a framework. It stands in for the missing rules, to record the
calls that reach them. A suggestion is only ever source text, which is run and checked as printed.
"""
