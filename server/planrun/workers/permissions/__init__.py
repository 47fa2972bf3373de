"""Decides what an agent may do unasked. It knows neither the protocol nor the queue."""
