"""The network as its authors coded it, so that their checkpoints run. Nothing trains this."""
