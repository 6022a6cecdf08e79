"""Whether a model is as safe as the one that it replaces, judged without labels."""
