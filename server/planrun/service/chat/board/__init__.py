"""The task board that chat agents share."""
