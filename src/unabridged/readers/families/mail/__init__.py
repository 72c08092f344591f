"""What the mail formats share: the head of a message, its bodies, and its files."""
