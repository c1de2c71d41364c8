"""Imported by the server that labs' processes are forked from, and by nothing else."""

import gc

# Altair makes a great many objects and no garbage, so collecting during its import is wasted.
gc.disable()
import explorable.worker.answers  # noqa: E402, F401

gc.freeze()
gc.enable()
