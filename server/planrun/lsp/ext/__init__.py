"""The `planrun/*` extensions of the protocol."""
