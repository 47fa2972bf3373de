"""The controller: performs the engine's effects, records their outcomes, and recovers.

Decides nothing that the engine could, and knows nothing of terminals or editors.
"""
