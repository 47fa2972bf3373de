"""The one API of the front ends: start, request, watch, and views.

Which actions a task or a run offers, and in what words, is worked out here and nowhere else. Knows
nothing of terminals or protocols, and never performs an effect: it asks a run's controller.
"""
