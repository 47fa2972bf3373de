"""What only an editor needs: open buffers, a plan's whole view, the sidebar."""
