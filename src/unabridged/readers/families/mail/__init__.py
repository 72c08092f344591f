"""What the mail formats share: a message's header, its bodies and its files, from MIME or from MAPI properties."""
