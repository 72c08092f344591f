"""What Office formats share beside their text: shapes, pictures, charts, diagrams and embedded objects."""
