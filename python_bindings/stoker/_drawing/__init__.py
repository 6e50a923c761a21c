"""Pictures of samples and of graphs. Nothing imports this until something is to be drawn.

Samples go through `outputs` (their values on the host), `lineage` (what the graph says of them),
`kinds` (what each output is), `roles` (which belong together), `cells` (one sample's pictures and
words) and `sheet`.
"""
