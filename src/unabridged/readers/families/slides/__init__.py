"""What slides have in common in every format. Places and sizes are in EMU, 12,700 to the point."""
