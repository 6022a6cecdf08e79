"""Offline training, evaluation and export of AFRDA networks."""

import os

# On CUDA, transformers would download an unpinned kernel, or fail offline. It reads this on import.
os.environ["USE_HUB_KERNELS"] = "NO"
