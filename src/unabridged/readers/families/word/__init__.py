"""What the formats of word processors have in common, once their markup is read."""
