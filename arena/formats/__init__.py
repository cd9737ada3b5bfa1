"""The formats. Each says which batches come next, when it is over, and how it is scored."""
