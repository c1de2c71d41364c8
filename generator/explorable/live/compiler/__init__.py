"""Turning a recording into JavaScript.

`plan.py` decides which arrays are stored and which are computed where they are used. `emit.py`
then writes each computation into its loop, and `program.py` joins the loops into functions.
"""
