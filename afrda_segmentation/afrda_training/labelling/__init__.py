"""Model-labelling photographs: prompts and a detector say where things are, and SAM 2 outlines."""
